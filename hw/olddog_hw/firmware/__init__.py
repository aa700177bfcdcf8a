"""The firmware: the socket language, for the processor. `compiler.intrinsics` has the rules."""
