"""Commands that involve a language model."""
