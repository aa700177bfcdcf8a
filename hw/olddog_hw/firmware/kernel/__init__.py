"""State, output, the address space and the host's commands."""
