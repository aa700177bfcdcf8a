"""The ways of answering that are compared, and what each is shown."""
