"""Fits the model to one world, within a set time."""
