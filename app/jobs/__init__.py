"""Long work, which workers take from the store and run outside the serving process."""
