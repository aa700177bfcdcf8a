"""Walks strided tables in C, which is compiled on first use if there is a compiler."""

import ctypes
import logging
import os
import platform
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from ctypes import c_size_t, c_uint64, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.ctypeslib import ndpointer
from numpy.typing import NDArray

from ..errors import OlddogError
from ..support.cache import cache_entry, cached_library
from .strides import Strides

Reader = Callable[[Strides, NDArray[np.uint32], NDArray[Any]], None]

_SOURCE = Path(__file__).with_name("strides.c")
_FLAGS = ("-std=c99", "-O2", "-funroll-loops", "-shared", "-fPIC")
_MOST_SECONDS = 60

_log = logging.getLogger("olddog.lookup")


@cache
def compiled_reader() -> Reader | None:
    """Works as `Strides.read_into` does. None if it cannot be built, which costs only speed."""
    try:
        key = _SOURCE.read_bytes(), _FLAGS, platform.system(), platform.machine()
        entry = cache_entry("kernels", "strides", key, ".so")
        function = cached_library(entry, _build, lambda path: ctypes.CDLL(str(path))).read_into
    except (OlddogError, OSError, ValueError, subprocess.SubprocessError) as error:
        _log.debug("lookups will use numpy alone: %s", error)
        return None
    words, entries = (ndpointer(kind, flags=["C", "A"]) for kind in (np.uint32, np.uint64))
    tables: list[Any] = [words, words, c_size_t, entries, c_uint64]
    function.restype, function.argtypes = None, [*tables, words, c_size_t, c_void_p, c_size_t]
    return partial(_read_into, function)


def _build() -> bytes:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    with tempfile.TemporaryDirectory(prefix="olddog-") as folder:
        library = Path(folder, "strides.so")
        subprocess.run(
            [*compiler, *_FLAGS, str(_SOURCE), "-o", str(library)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_MOST_SECONDS,
        )
        return library.read_bytes()


def _read_into(
    function: Any, strides: Strides, addresses: NDArray[np.uint32], results: NDArray[Any]
) -> None:
    assert results.shape == addresses.shape and results.flags.carray
    assert results.dtype in (np.uint32, np.uint64)
    tables = strides.key_bits, strides.steps, len(strides.steps), strides.entries, strides.start
    addresses = np.require(addresses, np.uint32, ["C", "A"])
    function(*tables, addresses, len(addresses), results.ctypes.data, results.itemsize)
