"""Brackets, and the relations that answer them."""
