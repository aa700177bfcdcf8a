"""Lack of memory, as under `ulimit -v`. Native code ends the process where Python would raise."""

import gc
import mmap
import sys

from ..errors import OlddogError

MEGABYTE = 1 << 20


def memory_limit() -> tuple[int, str] | None:
    """The tightest limit on this process, in bytes, and the command that sets it."""
    if sys.platform == "win32":
        return None
    import resource

    kinds = {"ulimit -v": resource.RLIMIT_AS, "ulimit -d": resource.RLIMIT_DATA}
    limits = ((resource.getrlimit(kind)[0], command) for command, kind in kinds.items())
    return min((limit for limit in limits if limit[0] != resource.RLIM_INFINITY), default=None)


def out_of_memory() -> OlddogError:
    limit = memory_limit()
    cause = (
        f": `{limit[1]}` allows {limit[0] // MEGABYTE:,} MB, and this needs more" if limit else ""
    )
    return OlddogError(f"out of memory{cause}")


def has_room(size: int) -> bool:
    """Whether so many more bytes can be had. No page is touched, so asking costs nothing."""
    try:
        mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY).close()
    except (OSError, MemoryError):
        return False
    return True


def require_room(size: int) -> None:
    if not has_room(size):
        gc.collect()
        if not has_room(size):
            raise out_of_memory()
