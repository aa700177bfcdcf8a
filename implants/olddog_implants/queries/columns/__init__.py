"""`Implant.ask_many`: columns of inputs to columns of outputs, by way of their distinct values."""
