"""Deferred tasks, which wait for a condition on the live words."""
