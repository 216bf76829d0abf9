"""The service: routes, store, jobs, settings and the command line."""
