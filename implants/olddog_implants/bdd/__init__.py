"""Functions as binary decision diagrams, which sources build and audits compare."""

# Here, so that a signature can name it without loading the BDD library.
DEFAULT_NODE_LIMIT = 8_000_000
