"""A cell that its number format gives several readings."""

from typing import Literal

# A unit only accompanies its number. A mask or a label makes a name of it, a rule adds an
# operator to it, and a word takes its place.
Dress = Literal["none", "unit", "mask", "label", "rule", "word"]


class Formatted(str):
    """A cell whose format adds to its value, or hides some. Its column chooses the reading.

    The text itself is what a header says, `bare` is the value alone, `seen` is for an answer,
    and `matched` is for an input. `hidden_by` is the format, if it hides anything.
    """

    bare: str
    seen: str
    matched: str
    dress: Dress
    unit: str
    hidden_by: str | None

    def __new__(
        cls,
        bare: str,
        dress: Dress = "none",
        seen: str | None = None,
        matched: str | None = None,
        unit: str = "",
        hidden_by: str | None = None,
    ) -> "Formatted":
        seen = seen or bare
        matched = matched or seen
        cell = super().__new__(cls, bare if dress == "unit" else matched)
        cell.bare, cell.seen, cell.matched = bare, seen, matched
        cell.dress, cell.unit, cell.hidden_by = dress, unit, hidden_by
        return cell
