"""Parsing and running the model's microcode."""
