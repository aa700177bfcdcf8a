"""`olddog grammar`"""

import argparse

from olddog.evidence.slots import Table
from olddog.llm.remote.gbnf import to_gbnf
from olddog.prompting.grammar import reply_grammar
from olddog.prompting.styles import open_style
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant

from ..options.model import add_style_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implant", help="an .implant file, a source or a bundled name")
    parser.add_argument(
        "--format",
        choices=["gbnf", "lark"],
        default="gbnf",
        help="gbnf for llama.cpp and vLLM, or lark for llguidance (default: gbnf)",
    )
    add_style_option(parser)
    parser.add_argument("--ascii", action="store_true", help="for the ASCII notation")
    parser.add_argument("--state", action="store_true", help="also allow ⟦state⟧ →")


def run(options: argparse.Namespace) -> int:
    style = open_style(options.style, Implant.load(options.implant), ascii=options.ascii)
    grammar = reply_grammar(style, Table(style.implant), "", state=options.state)
    if grammar is None:
        raise OlddogError(f"the {options.style} style has no grammar")
    print(to_gbnf(grammar).rstrip() if options.format == "gbnf" else grammar)
    return 0
