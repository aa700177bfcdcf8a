"""Turns the firmware, written in a small subset of Python, into native instructions."""
