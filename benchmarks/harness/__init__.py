"""What the benchmarks share: their command line, a service of their own, workloads, clocks and tables."""
