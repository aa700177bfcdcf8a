"""The stretches of a message that could give an input its value."""
