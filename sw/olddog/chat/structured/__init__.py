"""JSON that a model writes after a lookup, held against what was forced."""
