"""From candidates to links."""
