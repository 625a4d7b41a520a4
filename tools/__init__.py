"""Benchmarks and evaluations. Run from a checkout; they are not in the wheel."""
