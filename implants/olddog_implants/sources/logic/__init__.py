"""Logic files as sources: PLA, BLIF, AIGER and DDDMP. Each reader yields a `Circuit`."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Schema
from olddog_implants.support.files import read_file

from .aiger import read_aiger
from .blif import read_blif
from .circuit import Circuit
from .dddmp import read_dddmp
from .pla import read_pla
from .source import CircuitSource

READERS: dict[str, Callable[[bytes, str], Circuit]] = {
    ".pla": read_pla,
    ".blif": read_blif,
    ".aag": read_aiger,
    ".aig": read_aiger,
    ".dddmp": read_dddmp,
    ".bdd": read_dddmp,
}
SUFFIXES = tuple(READERS)

_log = logging.getLogger("olddog.compile")


def open_logic(path: Path, schema: Schema | None = None) -> Source:
    """With no schema, the fields are the plain numbers `address` and `data`, or two of each."""
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise OlddogError(f"{path}: a logic file's name ends in one of {', '.join(SUFFIXES)}")
    data = read_file(path)
    circuit = READERS[suffix](data, str(path))
    for warning in circuit.warnings:
        _log.warning("warning: %s", warning)
    source = CircuitSource(circuit, schema, str(path))
    source.name = path.stem
    digest = hashlib.sha256(data).hexdigest()
    source.provenance = {"kind": "logic", "source": path.name, "sha256": digest}
    return source
