"""Measures how often a model answers rightly (docs/reference/accuracy.md)."""
