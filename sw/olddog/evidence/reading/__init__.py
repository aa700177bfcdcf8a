"""Which of the values in a message play which part in a query."""
