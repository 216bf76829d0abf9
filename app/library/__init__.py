"""worldlink from Python: one set of calls for a world in this process and for one on a service."""
