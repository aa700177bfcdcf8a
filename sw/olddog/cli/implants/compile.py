"""`olddog compile`: a source to an `.implant` file."""

import argparse
import logging
import os
import sys
from ipaddress import IPv6Address
from itertools import filterfalse
from pathlib import Path
from typing import Any

from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError
from olddog_implants.file_format import SUFFIX, implant_to_bytes
from olddog_implants.implant import Implant
from olddog_implants.loading import NoOutputsError, compile, open_source
from olddog_implants.schema.declaring import declare
from olddog_implants.schema.notation import escape
from olddog_implants.schema.terms import spell_terms
from olddog_implants.sources import logic
from olddog_implants.sources.logic.manifest_writer import ports_manifest_text
from olddog_implants.sources.tables import formats
from olddog_implants.sources.tables.hits.source import RuleSource
from olddog_implants.sources.tables.infer.input_kinds import RULE_SIGNS
from olddog_implants.sources.tables.manifest_writer import manifest_text
from olddog_implants.sources.tables.proposal import propose
from olddog_implants.sources.tables.source import TableSource
from olddog_implants.support.files import read_file, write_atomically
from olddog_implants.support.messages import shown

from ..options.declarations import add_declaration_options, declaration_options
from ..options.source import add_node_limit, add_source_options, source_options
from .layout_text import ipv6_inputs, layout_lines
from .proposal_text import proposal_text

_SOURCE_SUFFIXES = (".toml", ".dmn", *formats.SUFFIXES, *logic.SUFFIXES)

_log = logging.getLogger("olddog.compile")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", help="a manifest, a table, a DMN model, a logic file or a bundled name"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=f"the implant to write (default: the source's name with {SUFFIX}, in this folder)",
    )
    parser.add_argument("--name", help="the implant's name (default: the source's)")
    parser.add_argument("--description", help="what the implant knows, for a model's prompt")
    parser.add_argument(
        "--write-manifest",
        type=Path,
        metavar="FILE.toml",
        help="also write the inferred layout, as a manifest to edit or keep",
    )
    add_node_limit(parser)
    add_declaration_options(parser)
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    given = source_options(options)
    try:
        source = open_source(options.source, **given)
    except NoOutputsError as error:
        return _propose(Path(options.source), given, error)
    if options.name is not None:
        source.name = options.name
    if options.description is not None:
        source.description = options.description
    declared = declaration_options(options, source.schema)
    source.declarations = declare(source.schema, declared, source.declarations)
    output = options.output or Path(Path(options.source).stem + SUFFIX)
    suffix = Path(options.source).suffix.lower()
    is_inferred = suffix == ".dmn" or bool(given.keys() - {"strict"})
    manifest = _manifest(source, options, inferred=is_inferred)
    _check_targets(options, output, source)
    implant = compile(source, node_limit=options.node_limit)
    content = implant_to_bytes(implant)
    # The files come first, since whatever reads the output may be gone.
    if manifest:
        write_atomically(options.write_manifest, manifest)
    write_atomically(output, content)
    if is_inferred:
        print(*layout_lines(source), sep="\n", flush=True)
        _report_worded_ranges(source)
    _report_coverage(implant, source)
    if manifest:
        _log.info("wrote %s", options.write_manifest)
    _log.info("wrote %s: %s bytes", output, f"{len(content):,}")
    return 0


def _propose(path: Path, given: dict[str, Any], error: NoOutputsError) -> int:
    """At a terminal the proposal is the result. A script must not take it for an implant."""
    given.pop("strict", None)
    try:
        text = proposal_text(propose(path, **given))
    except OlddogError as cause:
        raise OlddogError(f"{error}; as a table, it fails with: {cause}") from None
    if not (sys.stdout and sys.stdout.isatty()):
        raise OlddogError(f"{path}: name the table's output columns with --outputs\n\n{text}")
    print(text)
    return 0


def _manifest(source: Source, options: argparse.Namespace, *, inferred: bool) -> bytes | None:
    path: Path | None = options.write_manifest
    if path is None:
        return None
    if not (options.ports or (inferred and isinstance(source, TableSource))):
        raise OlddogError(
            "--write-manifest applies only to a table with no manifest, or beside --ports"
        )
    if path.suffix.lower() != ".toml":
        raise OlddogError(f"--write-manifest {path}: a manifest's name ends in .toml")
    if isinstance(source, TableSource):
        content = manifest_text(source, path).encode()
    else:
        content = ports_manifest_text(source, Path(options.source), path).encode()
    if os.path.isfile(path) and read_file(path) != content:
        raise OlddogError(f"{path} exists and may hold your edits; remove it, or pick another name")
    return content


def _check_targets(options: argparse.Namespace, output: Path, source: Source) -> None:
    """Before the build, so that a long one is not wasted and no file is written alone."""
    sources = [Path(options.source)]
    if isinstance(source, TableSource):
        sources.append(Path(source.table.name))
    for target in filter(None, (output, options.write_manifest)):
        if os.path.isdir(target) or not os.path.isdir(target.parent):
            raise OlddogError(f"cannot write {target}: it is a folder, or its folder is missing")
    if any(
        os.path.exists(path) and os.path.exists(output) and output.samefile(path)
        for path in sources
    ):
        raise OlddogError(f"-o {output} would overwrite the source")
    if output.resolve().suffix.lower() in _SOURCE_SUFFIXES:
        raise OlddogError(f"-o {output} is named like a source; end an implant's name in {SUFFIX}")


def _report_worded_ranges(source: Source) -> None:
    """`220-240V` may be a label. A query for it is then a fault, so this is no warning."""
    if not isinstance(source, TableSource):
        return
    for field, column in zip(source.schema.inputs, source.inputs, strict=True):
        options = column.options
        is_settled = options.kind or options.unit or options.threshold or options.exclusive_end
        if field.vocabulary or is_settled or len(column.headers) == 2:
            continue
        worded = next(filterfalse(column.numerals.is_bare, column.texts), None)
        if worded and not any(map(RULE_SIGNS.search, column.texts)):
            advice = f"if cells like {shown(worded)} are labels, pass --type {field.name}=name"
            _log.info("a query gives one value for %s; %s", field.name, advice)


def _report_coverage(implant: Implant, source: Source) -> None:
    total = 1 << implant.schema.input_bits
    uncovered = total - implant.facts
    if not uncovered:
        _log.info("all %s addresses are covered (0%% not covered)", f"{total:,}")
        return
    # Rounding must not turn a few addresses into none, or nearly all into all.
    percent = 100 * uncovered / total
    share = (
        "under 0.01" if percent < 0.01 else "over 99.99" if percent > 99.99 else f"{percent:.2f}"
    )
    _log.info("%s%% of addresses are not covered: %s of %s", share, f"{uncovered:,}", f"{total:,}")
    if isinstance(source, RuleSource) and source.gap is None:
        _log.info("no named query reaches them: they hold codes that have no name")
    elif isinstance(source, RuleSource) and source.gap is not None:
        ipv6 = ipv6_inputs(source)
        terms = (
            f"{escape(field.name)}: {IPv6Address(field.extract(source.gap))}"
            if field in ipv6
            else spell_terms([field], source.gap)
            for field in source.schema.inputs
        )
        _log.info("no row covers, for one, %s", "; ".join(terms))
