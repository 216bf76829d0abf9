"""Readers of dictionary files."""
