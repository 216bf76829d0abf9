"""Linking files with no server: what `worldlink link` does."""
