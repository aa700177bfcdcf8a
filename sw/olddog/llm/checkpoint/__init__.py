"""A model's files: its configuration, tokenizer and chat template."""
