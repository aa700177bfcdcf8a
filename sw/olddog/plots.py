"""Where a command's plot goes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from olddog_implants.errors import OlddogError
from olddog_implants.support.extras import require
from olddog_implants.support.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".svg", ".png", ".pdf")


def check_outputs(*others: Path | None, plot: Path | None) -> None:
    """Refuse now what would otherwise fail after a long measurement."""
    if plot:
        require("a plot", "plot", ["matplotlib"])
        if plot.suffix.lower() not in _SUFFIXES:
            raise OlddogError(f"{plot}: a plot's name ends in {', '.join(_SUFFIXES)}")
    for path in filter(None, (plot, *others)):
        if not path.parent.is_dir():
            raise OlddogError(f"cannot write {path}: there is no folder {path.parent}")
        if path.is_dir():
            raise OlddogError(f"cannot write {path}: it is a folder")


@contextmanager
def drawing(path: Path, inches: tuple[float, float]) -> Iterator["Figure"]:
    """A figure, which is saved when the block ends."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Names are not formulas, and the same results make the same file.
    with rc_context({"text.parse_math": False, "svg.hashsalt": "olddog", "svg.fonttype": "none"}):
        figure = Figure(inches, layout="constrained")
        yield figure
        data, kind = io.BytesIO(), path.suffix[1:].lower()
        figure.savefig(data, format=kind, metadata={"Date": None} if kind == "svg" else None)
    write_atomically(path, data.getvalue())
