"""Finds the mentions of a text that came without them. `detector.py` is the place to start reading."""
