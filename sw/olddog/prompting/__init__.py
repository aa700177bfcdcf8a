"""What a model is told: styles of query, few-shot examples, hints and grammars."""
