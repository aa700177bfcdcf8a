"""The socket on any device, and the driver that feeds it a model's tokens."""
