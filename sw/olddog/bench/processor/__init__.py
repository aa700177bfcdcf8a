"""Benchmarks of the processor in simulation."""
