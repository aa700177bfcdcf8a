"""Commands that build and examine implants."""
