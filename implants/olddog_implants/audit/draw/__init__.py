"""Pictures of a diagram."""
