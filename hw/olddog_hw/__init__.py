"""The socket processor: instruction set, firmware and RTL."""
