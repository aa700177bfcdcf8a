"""What the English round a value says about it: denied, supposed, or of which input."""
