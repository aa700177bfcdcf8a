"""Logic files as sources: PLA, BLIF, AIGER and DDDMP. Each reader yields a `Circuit`."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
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
from .ports import by_ports, disagreements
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


def open_logic(path: Path, schema: Schema | None = None, *, ports: bool = False) -> Source:
    """With no schema, the fields are the plain numbers `address` and `data`, or two of each.

    With `ports` they are the file's ports, and a schema's fields are matched to those by name.
    """
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise OlddogError(f"{path}: a logic file's name ends in one of {', '.join(SUFFIXES)}")
    data = read_file(path)
    circuit = READERS[suffix](data, str(path))
    if ports:
        circuit, schema = by_ports(circuit, schema, str(path))
    else:
        circuit = replace(circuit, warnings=[*circuit.warnings, *disagreements(circuit, str(path))])
    source = CircuitSource(circuit, schema, str(path))
    source.name = path.stem
    digest = hashlib.sha256(data).hexdigest()
    source.provenance = {"kind": "logic", "source": path.name, "sha256": digest}
    if ports:
        source.provenance["options"] = {"ports": True}
    return source
