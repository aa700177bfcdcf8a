"""Which answers differ between two implants."""
