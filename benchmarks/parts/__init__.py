"""The parts of benchmarks/run.py. Each has `measure`, which prints its tables."""
