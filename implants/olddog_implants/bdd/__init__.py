"""Functions as binary decision diagrams, which sources build and audits compare."""
