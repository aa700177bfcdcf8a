"""The decision diagram, and fast ways to read it in batches."""
