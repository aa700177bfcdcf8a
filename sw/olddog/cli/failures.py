"""One line for each way in which the machine can let a command down."""

import errno
import os

from olddog_implants.errors import OlddogError
from olddog_implants.support.memory import (
    MEGABYTE,
    has_room,
    memory_limit,
    out_of_memory,
    require_room,
)

# For numpy, whose BLAS ends the process if it cannot have its buffer, and for the smallest command.
_STARTING_BYTES = 128 * MEGABYTE
# With less than this left under a limit, a library's strange error is put down to the limit.
_CRAMPED_BYTES = 256 * MEGABYTE
_M_ARENA_MAX = -8


def fit_memory_limit() -> None:
    """Before any library is loaded."""
    if memory_limit():
        # Each of its threads would reserve a buffer, and olddog multiplies no large matrices.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        require_room(_STARTING_BYTES)
        import ctypes
        import platform

        if platform.libc_ver()[0] == "glibc":
            # Each thread would also reserve a heap of 64 MB.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def cause_of(error: BaseException) -> str | None:
    """None for an error that is a bug, whose traceback is then the best report."""
    if isinstance(error, BaseExceptionGroup):
        return cause_of(error.exceptions[0])
    if _lacked_memory(error):
        return str(out_of_memory())
    if isinstance(error, OlddogError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if memory_limit() and not has_room(_CRAMPED_BYTES):
        return f"{out_of_memory()} ({type(error).__name__})"
    return None


def _lacked_memory(error: BaseException | None) -> bool:
    """Also behind another error: a reader takes whatever its library raises for a damaged file."""
    if error is None:
        return False
    # oxidd's subclass means the node limit, and is explained where it is caught.
    if isinstance(error, MemoryError) and not type(error).__module__.startswith("oxidd"):
        return True
    if "std::bad_alloc" in str(error):
        return True
    if isinstance(error, ImportError) and "failed to map segment" in str(error):
        return memory_limit() is not None
    return getattr(error, "errno", None) == errno.ENOMEM or _lacked_memory(error.__context__)
