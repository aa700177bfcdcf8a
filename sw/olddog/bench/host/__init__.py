"""Benchmarks of the host: lookups, start-up and the cost per token."""
