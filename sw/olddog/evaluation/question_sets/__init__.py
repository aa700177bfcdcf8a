"""Conversations about any tables. Each should end in an answer, a question, a no or nothing."""
