"""Units with a slip in their spelling."""

from functools import lru_cache

from olddog_implants.support.unit_names import Unit, unit_spellings, units_named

from ..words import is_english


@lru_cache(maxsize=1024)
def units_misspelt(word: str) -> tuple[Unit, ...]:
    """Without this, "800 grms" would be a bare 800, and pass for kilograms."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(word, list(unit_spellings()), scorer=OSA.distance, score_cutoff=1)
    names = [name for name, _, _ in near if len(name) > 4 and name[0] == word[0]]
    if not names or is_english(word):
        return ()
    return tuple(dict.fromkeys(unit for name in names for unit in units_named(name)))
