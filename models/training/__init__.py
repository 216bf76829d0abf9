"""Builds the weights from labelled worlds. Serving imports nothing from here."""
