"""An index on Elasticsearch or OpenSearch."""

from worldlink.index.elastic.config import SearchConfig
from worldlink.index.elastic.searching import IndexMissingError
from worldlink.index.elastic.server import SearchServer

__all__ = ["IndexMissingError", "SearchConfig", "SearchServer"]
