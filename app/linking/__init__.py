"""From a link request to its reply."""
