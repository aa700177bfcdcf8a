"""Reads a message into queries in which every value has evidence (docs/guides/questions.md)."""
