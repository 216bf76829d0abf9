"""Linking files: what `worldlink link` does."""
