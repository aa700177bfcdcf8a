"""From a customer's words to a query in which every value has evidence (docs/guides/questions.md)."""
