"""A conversation with a language model that has a socket attached."""
