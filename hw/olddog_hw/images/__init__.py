"""The contents of memory and flash for a set of mounted implants."""
