"""The command line that every benchmark begins with."""

import argparse
import os
from pathlib import Path


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("worlds", nargs="+", type=Path, metavar="WORLD_DIR", help="has entities.jsonl and eval.jsonl")
    return parser


def add_search_server(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--search-server",
        metavar="URL",
        default=os.environ.get("TEST_OPENSEARCH_URL"),
        help="also measure on this OpenSearch or Elasticsearch (default: TEST_OPENSEARCH_URL)",
    )
