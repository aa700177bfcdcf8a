"""What a packed file may grow to, and how a library's complaint about one is passed on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from olddog_implants.errors import OlddogError
from olddog_implants.support.messages import shown

MAX_UNPACKED_BYTES = 256 << 20
MAX_ROWS = 1 << 20
MAX_CELLS = 20_000_000
MAX_NESTING = 100


def check_size(
    name: str, *, unpacked: int = 0, rows: int = 0, cells: int = 0, nesting: int = 0
) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        cause = f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB"
    elif rows > MAX_ROWS:
        cause = f"it has more than {MAX_ROWS:,} rows"
    elif cells > MAX_CELLS:
        cause = f"it has more than {MAX_CELLS:,} cells"
    elif nesting > MAX_NESTING:
        cause = f"it is nested more than {MAX_NESTING} deep"
    else:
        return
    raise OlddogError(f"{name}: the file is too large: {cause}; save its table as CSV")


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # They are about features that would be lost on saving, and nothing is saved.
            warnings.simplefilter("ignore")
            yield
    except (OlddogError, MemoryError):
        raise
    except Exception as error:  # the libraries pass on whatever their parsers raise
        cause = shown(str(error) or type(error).__name__)
        raise OlddogError(f"{name}: this is not a whole {kind}: {cause}") from error
