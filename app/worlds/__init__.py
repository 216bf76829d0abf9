"""What can be done with a world, above the store and below HTTP."""
