"""From a dictionary to candidates."""
