"""The socket in plain Python: the reference that the RTL is tested against."""
