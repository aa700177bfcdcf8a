"""Turns the microprogram, written in a small subset of Python, into native instructions."""
