"""Goals, which an agent pursues in stages."""
