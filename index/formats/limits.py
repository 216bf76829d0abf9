"""What a file may ask of a reader. Each limit is far above real use; docs/dictionaries.md states them."""

from worldlink.index.errors import InputError

MB = 1 << 20

# Text packs 3 to 30 times. Deflate's ceiling is about 1,000, and bzip2 has none to speak of.
MAX_PACKING_RATIO = 200
UNPACKED_ALLOWANCE = 64 * MB
MAX_ARCHIVE_DEPTH = 3
MAX_ARCHIVE_FILES = 10_000

MAX_RECORD_CHARACTERS = 64 * MB
MAX_COLUMNS = 16_384
MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_CELLS = 50_000_000
# Twice what MediaWiki lets a page be.
MAX_WIKI_PAGE_CHARACTERS = 4 * MB
MAX_RDF_TRIPLE_TERMS = 256
MAX_JSON_DEPTH = 64
MAX_XML_DEPTH = 256

# Ontologies declare entities to abbreviate namespaces, and for nothing longer.
MAX_XML_ENTITIES = 1_000
MAX_XML_ENTITY_CHARACTERS = 256


def past_limit(detail: str) -> InputError:
    return InputError("file_too_large", detail)
