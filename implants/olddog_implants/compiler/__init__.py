"""From a `Source` to an implant. `compile.py` calls the passes in order."""
