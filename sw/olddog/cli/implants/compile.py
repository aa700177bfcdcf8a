"""`olddog compile`: a source to an `.implant` file."""

import argparse
import logging
import os
from ipaddress import IPv6Address
from pathlib import Path

from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError
from olddog_implants.file_format import SUFFIX, implant_to_bytes
from olddog_implants.implant import Implant
from olddog_implants.loading import compile, open_source
from olddog_implants.schema.declaring import declare
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape
from olddog_implants.schema.scale import Scale
from olddog_implants.schema.terms import spell_terms
from olddog_implants.sources import logic
from olddog_implants.sources.tables.manifest_writer import manifest_text
from olddog_implants.sources.tables.source import TableSource
from olddog_implants.support.files import read_file, write_atomically

from ..options.declarations import add_declaration_options, declaration_options
from ..options.source import add_node_limit, add_source_options, source_options

_NAMES_SHOWN = 6
_SOURCE_SUFFIXES = (".toml", ".csv", ".tsv", ".xlsx")

_log = logging.getLogger("olddog.compile")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", help="a manifest, a table, a logic file or a bundled name")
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
    source = open_source(options.source, **given)
    if options.name is not None:
        source.name = options.name
    if options.description is not None:
        source.description = options.description
    declared = declaration_options(options, source.schema)
    source.declarations = declare(source.schema, declared, source.declarations)
    output = options.output or Path(Path(options.source).stem + SUFFIX)
    manifest = _manifest(source, options.write_manifest, inferred=bool(given))
    _check_targets(options, output, source)
    if given:
        print(*_layout(source), sep="\n", flush=True)
    implant = compile(source, node_limit=options.node_limit)
    _report_coverage(implant, source)
    content = implant_to_bytes(implant)
    if manifest:
        write_atomically(options.write_manifest, manifest)
        _log.info("wrote %s", options.write_manifest)
    write_atomically(output, content)
    _log.info("wrote %s: %s bytes", output, f"{len(content):,}")
    return 0


def _manifest(source: Source, path: Path | None, *, inferred: bool) -> bytes | None:
    if path is None:
        return None
    if not (inferred and isinstance(source, TableSource)):
        raise OlddogError("--write-manifest applies only to a table with no manifest")
    if path.suffix.lower() != ".toml":
        raise OlddogError(f"--write-manifest {path}: a manifest's name ends in .toml")
    content = manifest_text(source, path).encode()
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
    if output.resolve().suffix.lower() in (*_SOURCE_SUFFIXES, *logic.SUFFIXES):
        raise OlddogError(f"-o {output} is named like a source; end an implant's name in {SUFFIX}")


def _ipv6_inputs(source: Source) -> list[Field]:
    columns = source.inputs if isinstance(source, TableSource) else ()
    pairs = zip(source.schema.inputs, columns, strict=False)
    return [field for field, column in pairs if not field.vocabulary and column.holds_ipv6]


def _layout(source: Source) -> list[str]:
    schema, ipv6 = source.schema, _ipv6_inputs(source)
    width = max(len(field.name) for field in schema.inputs + schema.outputs)
    digits = max(2, *(len(str(field.bits)) for field in schema.inputs + schema.outputs))
    return [
        f"{side:<6}  {field.name:<{width}}  {field.bits:>{digits}}-bit  "
        + ("IPv6 addresses" if field in ipv6 else _values(field))
        for side, fields in (("input", schema.inputs), ("output", schema.outputs))
        for field in fields
    ]


def _values(field: Field) -> str:
    if field.vocabulary:
        names = list(field.vocabulary.codes)
        short = (name if len(name) <= 40 else name[:39] + "…" for name in names[:_NAMES_SHOWN])
        listed = " | ".join(short)
        more = f" | … ({len(names):,} in all)" if len(names) > _NAMES_SHOWN else ""
        return f"{'flags' if field.is_flags else 'names'}: {listed}{more}"
    scale = field.scale or Scale()
    less, more = (" or before", " or after") if scale.date else (" or less", " or more")
    low = scale.spell(scale.minimum) + (less if scale.open_below else "")
    high = scale.spell(scale.minimum + field.top) + (more if scale.open_above else "")
    steps = f", in steps of {scale.spell(1)}" if scale.places else ""
    return f"{'dates' if scale.date else 'numbers'}: {low} to {high}{steps}"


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
    if isinstance(source, TableSource) and source.gap is None:
        _log.info("no named query reaches them: they hold codes that have no name")
    elif isinstance(source, TableSource) and source.gap is not None:
        ipv6 = _ipv6_inputs(source)
        terms = (
            f"{escape(field.name)}: {IPv6Address(field.extract(source.gap))}"
            if field in ipv6
            else spell_terms([field], source.gap)
            for field in source.schema.inputs
        )
        _log.info("no row covers, for one, %s", "; ".join(terms))
