"""The implants that come with olddog. Each is compiled on first use, and then cached."""

import unicodedata
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import OlddogError
from ..file_format import SUFFIX, implant_from_bytes, implant_to_bytes
from ..implant import Implant
from ..support.cache import cache_entry, cached, keep, tree_digest
from ..support.files import read_file

if TYPE_CHECKING:
    from ..compiler.source import Source

NAMES = ("shipping", "tutorial", "zebes", "unicode", "calendar")

_HERE = Path(__file__).parent


def open_source(name: str) -> "Source":
    if name in ("shipping", "tutorial"):
        from ..sources.tables import open_manifest

        return open_manifest(_HERE / f"{name}.toml")
    source: Source = import_module(f"{__name__}.{name}").open_source()
    return source


def load(name: str) -> Implant:
    """A cache that cannot be used costs time, but never the answer."""
    entry = cache_entry("implants", name, _content_hash(name), SUFFIX)
    return cached(entry, _read, lambda: _fill(entry, name))


def _content_hash(name: str) -> str:
    """Of everything that decides the implant's bytes: its data, and the compiler itself."""
    version = unicodedata.unidata_version if name == "unicode" else ""
    return version + tree_digest(_HERE.parent)


def _read(entry: Path) -> Implant | None:
    """None if the entry is missing or damaged."""
    with suppress(OlddogError):
        return implant_from_bytes(read_file(entry))
    return None


def _fill(entry: Path, name: str) -> Implant:
    implant = _compile(name)
    keep({entry: implant_to_bytes(implant)})
    return implant


def _compile(name: str) -> Implant:
    from ..compiler.compile import compile_source

    return compile_source(open_source(name))
