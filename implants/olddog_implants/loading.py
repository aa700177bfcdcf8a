"""From what a user names, a file or a bundled implant, to an implant or to its source.

Readers are imported on demand, so that opening a compiled implant never loads the BDD library.
"""

import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import bundled
from .bdd import DEFAULT_NODE_LIMIT
from .errors import OlddogError
from .file_format import MAGIC, SUFFIX, implant_from_bytes
from .implant import Implant
from .support.files import read_file
from .support.messages import shown

if TYPE_CHECKING:
    from .compiler.source import Source

_OTHER_OPTIONS = {"ports": "a logic file with no manifest", "decision": "a DMN model"}


class NoOutputsError(OlddogError):
    """The file can only be a table, and nothing says which of its columns are the answers."""


def load(name_or_path: str | os.PathLike[str]) -> Implant:
    """Open an `.implant` file, a bundled implant, or a source, which is compiled on the way."""
    path = Path(name_or_path)
    if _is_bundled(name_or_path):
        return bundled.load(path.name)
    if is_compiled(path):
        return implant_from_bytes(read_file(path), str(path))
    return compile(name_or_path)


def compile(
    source: object,
    *,
    name: str | None = None,
    node_limit: int = DEFAULT_NODE_LIMIT,
    strict: bool = False,
    **options: Any,
) -> Implant:
    """Build an implant from a file, a bundled name, a `Source`, a frame, BDDs or an array.

    Any source takes the declarations `aliases`, `units`, `defaults`, `locale` and `say`. Other
    `options` go to the source's reader, such as `outputs` for a table with no manifest.
    With `strict`, a warning about the source is an error.
    """
    from .compiler.compile import check_node_limit, compile_source
    from .compiler.source import Source
    from .schema.declaring import KEYWORDS, declare

    check_node_limit(node_limit)  # before a long read
    declared = {keyword: options.pop(keyword) for keyword in KEYWORDS if keyword in options}
    is_a_table = options.get("matrix") or _names_columns(options.get("outputs"))
    if is_a_table and isinstance(declared.get("units"), Mapping):
        options["units"] = declared["units"]  # a table's cells are converted to them
    if isinstance(source, str | os.PathLike):
        source = open_source(source, **options)
    elif not isinstance(source, Source):
        from .sources.bdd_objects import open_live
        from .sources.tables import frame_library, open_frame

        source = (open_frame if frame_library(source) else open_live)(source, **options)
    elif options:
        raise OlddogError(f"{source.name} is already read, so {', '.join(options)} cannot apply")
    declarations = declare(source.schema, declared, source.declarations)
    for field, unit in source.fixed_units.items():
        if (other := declarations.units.get(field, unit)) != unit:
            raise OlddogError(
                f"the cells of {shown(field)} were read in {unit}, so its unit cannot be {other}; "
                "change [units] in the manifest"
            )
    implant = compile_source(source, name=name, node_limit=node_limit, declarations=declarations)
    if (strict or source.strict) and (warnings := source.warnings()):
        others = f" (and {len(warnings) - 1:,} more)" if len(warnings) > 1 else ""
        raise OlddogError(f"--strict: {warnings[0]}{others}")
    return implant


def _names_columns(outputs: Any) -> bool:
    """The outputs of BDDs and arrays are fields."""
    return isinstance(outputs, Sequence) and any(isinstance(output, str) for output in outputs)


def open_source(
    name_or_path: str | os.PathLike[str], *, strict: bool = False, **options: Any
) -> "Source":
    """Read a source of the kind that its suffix says. `options` are for that kind's reader."""
    source = _open_source(name_or_path, options)
    source.strict = source.strict or strict
    return source


def _open_source(name_or_path: str | os.PathLike[str], options: dict[str, Any]) -> "Source":
    path = Path(name_or_path)
    if _is_bundled(name_or_path):
        _refuse_options(path, options)
        return bundled.open_source(path.name)
    if is_compiled(path):
        raise OlddogError(f"{path} is a compiled implant, and a source is needed here")
    if not (path.suffix or os.path.exists(path)):
        raise OlddogError(
            f"{name_or_path} is neither a file nor a bundled implant ({', '.join(bundled.NAMES)})"
        )
    if os.path.isdir(path):
        raise OlddogError(f"{path} is a folder: name a file in it")
    from .sources import logic, tables

    suffix = path.suffix.lower()
    if suffix == ".toml":
        _refuse_options(path, options)
        return tables.open_manifest(path)
    if suffix in logic.SUFFIXES:
        ports = bool(options.pop("ports", False))
        _refuse_options(path, options)
        return logic.open_logic(path, ports=ports)
    if suffix == ".dmn":
        from .sources.dmn import open_dmn

        decision = options.pop("decision", None)
        _refuse_options(path, options)
        return open_dmn(path, decision=decision)
    _refuse_options(path, {option: options.pop(option, None) for option in _OTHER_OPTIONS})
    if not (options.get("outputs") or options.get("matrix")):
        read_file(path)  # a missing file is the likelier mistake, so it is reported first
        raise NoOutputsError(
            f"{path} is not an implant, a manifest (.toml), a DMN model (.dmn) or a logic file "
            f"({', '.join(sorted(logic.SUFFIXES))}); if it is a table, name its output columns: "
            f"olddog compile {shlex.quote(str(path))} --outputs A,B"
        )
    return tables.open_table(path, **options)


def is_ready(name: str) -> bool:
    """Whether this names a compiled or a bundled implant, which needs no options to be read."""
    return name in bundled.NAMES or is_compiled(Path(name))


def is_compiled(path: Path) -> bool:
    """Whether the name or the first bytes say that this is an `.implant` file."""
    if path.suffix.lower() == SUFFIX:
        return True
    # Peeking into a pipe would use up its bytes.
    if os.path.isfile(path):
        with suppress(OSError), path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    return False


def _is_bundled(name: str | os.PathLike[str]) -> bool:
    """A file of the same name wins."""
    return os.fspath(name) in bundled.NAMES and not os.path.isfile(name)


def _refuse_options(path: Path, options: dict[str, Any]) -> None:
    if given := [name for name, value in options.items() if value]:
        kind = _OTHER_OPTIONS.get(given[0], "a table with no manifest")
        alike = [name for name in given if _OTHER_OPTIONS.get(name) == _OTHER_OPTIONS.get(given[0])]
        raise OlddogError(f"{path}: {', '.join(alike)} applies only to {kind}")
