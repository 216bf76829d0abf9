"""An index on Elasticsearch or OpenSearch."""
