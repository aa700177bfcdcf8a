"""Rule tables, with or without a manifest. docs/guides/tables.md describes both.

A file becomes a `Grid` of text, its used columns a `Table`, and their cells `Rule`s over a
schema, which a manifest declares or `inference` works out.
"""

from .infer.schema import open_table
from .manifests import open_manifest

__all__ = ["open_manifest", "open_table"]
