"""What the commands that read a source share: its options, and finding an implant's source."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from olddog_implants import bundled
from olddog_implants.bdd import DEFAULT_NODE_LIMIT
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.loading import compile, is_compiled, load, open_source

if TYPE_CHECKING:
    from olddog_implants.compiler.source import Source

# Each flag's keyword is its name with underscores, unless `dest` gives another.
_TABLE_FLAGS: dict[str, dict[str, Any]] = {
    "--outputs": {"metavar": "A,B", "action": "append", "help": "the columns that hold answers"},
    "--inputs": {
        "metavar": "A,B",
        "action": "append",
        "help": "the columns that queries give (default: the others)",
    },
    "--ignore": {"metavar": "A,B", "action": "append", "help": "columns to leave out"},
    "--range": {
        "metavar": "FIELD=START,END",
        "action": "append",
        "dest": "ranges",
        "help": "two columns that are the ends of one input's range; repeatable",
    },
    "--type": {
        "metavar": "FIELD=TYPE",
        "action": "append",
        "dest": "types",
        "help": "name, flags, number, date, time or prefix, in place of the inferred type; "
        "repeatable",
    },
    "--matrix": {
        "metavar": "ROW,COLUMN,OUTPUT",
        "help": "a cross table: its first column is input ROW, and its other headers input COLUMN",
    },
    "--threshold": {
        "metavar": "FIELD",
        "action": "append",
        "help": "its cells are lower bounds: the largest that is not above the query wins",
    },
    "--exclusive-end": {
        "metavar": "FIELD",
        "action": "append",
        "help": "its ranges leave out their end",
    },
    "--blank-end": {
        "metavar": "open|same",
        "help": "a blank cell in a range's end column is unbounded, or equals the start",
    },
    "--lists": {
        "metavar": "FIELD",
        "action": "append",
        "help": "commas, semicolons and line breaks in its cells separate alternatives",
    },
    "--unlisted": {
        "metavar": "FIELD",
        "action": "append",
        "help": "a name that the table never mentions reaches the * rows",
    },
    "--hit": {
        "metavar": "POLICY",
        "help": "what several matching rows give: first (the default), unique, any, priority, "
        "collect, sum, min, max or count",
    },
    "--longest-prefix": {
        "action": "store_true",
        "help": "the narrowest prefix or range wins, not the first row",
    },
    "--merge-names": {
        "action": "store_true",
        "help": "names that differ only in letter case or blanks are meant as one",
    },
    "--decimal": {"choices": (".", ","), "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "--dates": {"choices": ("dmy", "mdy"), "help": "how to read dates such as 01/02/2024"},
    "--header": {
        "metavar": "A,B",
        "action": "append",
        "help": "names for the columns of a file that has no header",
    },
    "--header-line": {"metavar": "N", "type": int, "help": "the line that the header is on"},
    "--separator": {"metavar": "CHARACTER", "help": "between cells (default: , or ; or tab)"},
    "--encoding": {"metavar": "NAME", "help": "if it is not UTF-8, UTF-16 or Windows-1252"},
    "--sheet": {"metavar": "NAME", "help": "the workbook's sheet that holds the table"},
}
_OTHER_FLAGS: dict[str, dict[str, Any]] = {
    "--ports": {
        "action": "store_true",
        "help": "a logic file's port labels, such as n[0] to n[11], become named fields",
    },
    "--decision": {"metavar": "NAME", "help": "which decision table of a .dmn file"},
}
_COMMON_FLAGS: dict[str, dict[str, Any]] = {
    "--strict": {"action": "store_true", "help": "refuse a source that gets a warning"},
}
# They say where a source was, and not what it says.
_FILE_NAMES = ("source", "table", "options")


def add_source_options(parser: argparse.ArgumentParser) -> None:
    for title, flags in (
        ("for any source", _COMMON_FLAGS),
        ("for a table with no manifest", _TABLE_FLAGS),
        ("for a logic file or a DMN model", _OTHER_FLAGS),
    ):
        group = parser.add_argument_group(title)
        for flag, settings in flags.items():
            group.add_argument(flag, **settings)


def source_options(options: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as keywords for `open_source`."""
    given: dict[str, Any] = {}
    for flag, settings in (_TABLE_FLAGS | _OTHER_FLAGS | _COMMON_FLAGS).items():
        keyword = settings.get("dest", flag[2:].replace("-", "_"))
        value = getattr(options, keyword)
        if value is None or value is False:
            continue
        if "dest" in settings:
            value = dict(_assignment(flag, settings["metavar"], text) for text in value)
        given[keyword] = ",".join(value) if isinstance(value, list) else value
    # A table's cells are converted to the units that are declared beside it.
    if given.keys() & {"outputs", "matrix"} and getattr(options, "unit", None):
        assignments = (text.rpartition("=") for text in options.unit)
        given["units"] = {name.strip(): unit.strip() for name, _, unit in assignments}
    return given


def _assignment(flag: str, form: str, text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not (name.strip() and value.strip()):
        raise OlddogError(f"{flag} takes {form}, not {text!r}")
    return name.strip(), value.strip()


def add_node_limit(parser: argparse.ArgumentParser) -> None:
    """`options.node_limit` is then always a number."""
    parser.add_argument(
        "--node-limit",
        type=int,
        default=DEFAULT_NODE_LIMIT,
        metavar="N",
        help=f"give up past this many nodes (default: {DEFAULT_NODE_LIMIT:,})",
    )


def load_implant(name: str, options: argparse.Namespace) -> Implant:
    """Like `Implant.load`, but a table with no manifest will do, given its options."""
    given = source_options(options)
    return compile(name, **given) if given else load(name)


def reopen_source(
    implant: Implant, implant_name: str, source_name: str | None, options: argparse.Namespace
) -> "Source":
    """An implant's source, read with the options it was compiled with, and any given now.

    With no `source_name`, the file that the provenance names is sought beside the implant and
    in the working folder. If `implant_name` is no compiled file, it is its own source.
    """
    name = source_name or _find_source(implant, implant_name)
    recorded = implant.provenance.get("options")
    recorded = recorded if isinstance(recorded, dict) else {}
    kept = {option: value for option, value in recorded.items() if _takes(name, option)}
    return open_source(name, **(kept | source_options(options)))


def source_has_changed(implant: Implant, source: "Source") -> bool:
    """Whether the source's hashes differ from those that the implant was compiled from."""
    now, then = (
        {key: value for key, value in provenance.items() if key not in _FILE_NAMES}
        for provenance in (source.provenance, implant.provenance)
    )
    return now != then


def _takes(name: str, option: str) -> bool:
    """Whether the source of that name is of a kind that has the option."""
    from olddog_implants.sources.logic import SUFFIXES

    suffix = Path(name).suffix.lower()
    if name in bundled.NAMES or suffix == ".toml":
        return False
    own = "ports" if suffix in SUFFIXES else "decision" if suffix == ".dmn" else None
    return option == own if own else option not in ("ports", "decision")


def _find_source(implant: Implant, implant_name: str) -> str:
    if not is_compiled(Path(implant_name)):
        return implant_name
    recorded = Path(str(implant.provenance.get("source", ""))).name
    for folder in (Path(implant_name).parent, Path()):
        if recorded and os.path.isfile(folder / recorded):
            return str(folder / recorded)
    if implant.name in bundled.NAMES:
        return implant.name
    origin = f"{recorded}, which is not beside it" if recorded else "no file"
    raise OlddogError(f"{implant_name} was compiled from {origin}; name its source after it")
