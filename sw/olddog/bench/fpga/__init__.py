"""Benchmarks of placed and routed designs."""
