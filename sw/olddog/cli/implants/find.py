"""`olddog find`: questions asked backwards."""

import argparse

from olddog_implants.audit.labels import printable
from olddog_implants.errors import OlddogError
from olddog_implants.queries.find.search import Found
from olddog_implants.queries.find.terms import split_terms

from ..options.source import add_source_options, load_implant
from .lookup import decoded

_MOST_REGIONS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implant", help="an .implant file, a source or a bundled name")
    parser.add_argument(
        "terms",
        nargs="*",
        help="conditions on inputs and outputs, such as 'country: DE|FR; price: <10'",
    )
    parser.add_argument(
        "--limit",
        type=int,
        default=_MOST_REGIONS,
        metavar="N",
        help=f"print at most this many regions (default: {_MOST_REGIONS}); the count is of all",
    )
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    if options.limit < 0:
        raise OlddogError("--limit cannot be negative")
    terms = [term for text in options.terms for term in split_terms(decoded(text))]
    found = Found(load_implant(options.implant, options), terms)
    shown = 0
    for _, region in zip(range(options.limit), found, strict=False):
        print(printable(str(region)))
        shown += region.count
    fit = "1 query fits" if found.count == 1 else f"{found.count:,} queries fit"
    print(fit if shown == found.count else f"{fit}, of which {shown:,} are shown; raise --limit")
    return 0 if found else 1
