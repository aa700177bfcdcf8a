"""The kinds of knowledge that can be compiled. Each yields a `Source`."""
