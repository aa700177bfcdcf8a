"""Works out a schema for a table that has no manifest."""
