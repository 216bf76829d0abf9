"""The service: routes, store, jobs, settings and command line."""
