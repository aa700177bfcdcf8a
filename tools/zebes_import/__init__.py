"""Derives the facts of the bundled `zebes` from sm-json-data. It is not part of the wheel."""
