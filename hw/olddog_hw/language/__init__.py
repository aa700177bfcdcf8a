"""The socket language: its syntax, its microcode, and what the host can set."""
