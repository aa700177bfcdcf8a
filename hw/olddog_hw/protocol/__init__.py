"""What crosses the wires: host commands, link frames and flash commands."""
