"""Benchmarks of every feature, beside a peer solver: `python -m benchmarks --help`."""
