"""What `worldlink eval` prints and writes."""
