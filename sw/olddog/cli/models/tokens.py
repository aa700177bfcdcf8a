"""`olddog tokens`"""

import argparse
import json
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from olddog.evaluation.tool_call import ToolCall
from olddog.evidence.slots import Table
from olddog.llm import DEFAULT_MODEL
from olddog.llm.checkpoint.files import Checkpoint, first_line, open_on_hub
from olddog.prompting.example_addresses import example_addresses
from olddog.prompting.few_shot import values_in
from olddog.prompting.prompt import Prompt
from olddog.prompting.styles import STYLES, Query, Style, terms_of
from olddog.runtime.socket import Socket
from olddog.terminal.chat import inert
from olddog_hw.language.syntax import ASCII_SPELLING
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.support.encodings import read_text
from olddog_implants.support.extras import require
from olddog_implants.support.text_tables import markdown_table

_log = logging.getLogger("olddog.tokens")

_LOOKUPS = 100

Count = Callable[[str], int]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implant", nargs="?", default="tutorial", help="default: tutorial")
    parser.add_argument(
        "--llm",
        default=DEFAULT_MODEL,
        help="any model's Hugging Face name, its folder or its tokenizer.json; no weights are "
        f"downloaded (default: {DEFAULT_MODEL})",
    )


def run(options: argparse.Namespace) -> int:
    require("counting tokens", "llm", ["huggingface_hub", "rapidfuzz", "tokenizers"])
    implant = Implant.load(options.implant)
    addresses = example_addresses(implant, None)[:_LOOKUPS]
    if not addresses:
        raise OlddogError(f"no rule of {implant.name} covers any query")
    inputs = implant.schema.inputs
    queries = [Query({f: values_in(f, each) for f in inputs}, each) for each in addresses]
    count = _counter(options.llm)
    print(
        inert(f"Tokens of {options.llm}, as the mean of {len(queries)} lookups in {implant.name}")
    )
    headings = ["form", "notation", "written", "forced", "together", "prompt"]
    print(f"\n{markdown_table(headings, list(_rows(implant, queries, count)))}\n")
    glyphs = [
        [glyph, str(count(glyph)), f"`{plain}`", str(count(plain))]
        for glyph, plain in ASCII_SPELLING.items()
    ]
    print(markdown_table(["glyph", "tokens", "ASCII", "tokens"], glyphs))
    return 0


def _rows(implant: Implant, queries: list[Query], count: Count) -> Iterator[list[str]]:
    table = Table(implant)

    def row(name: str, notation: str, style: Style, costs: list[tuple[int, int]]) -> list[str]:
        written, forced = map(fmean, zip(*costs, strict=True))
        messages = Prompt.teaching(style, table=table).messages()
        prompt = sum(count(message.content) for message in messages)
        means = (f"{mean:.1f}" for mean in (written, forced, written + forced))
        return [name, notation, *means, f"{prompt:,}"]

    for name, kind in STYLES.items():
        try:
            styles = {"glyphs": kind(implant), "ASCII": kind(implant, ascii=True)}
        except OlddogError as error:
            _log.warning("warning: %s is left out: %s", name, error)
            continue
        for notation, style in styles.items():
            with Socket(implant, ascii=style.ascii, microcode=name == "microcode") as socket:
                costs = [_cost(socket, style.lookup(query), count) for query in queries]
            yield row(name, notation, style, costs)
    tool = ToolCall(implant)
    costs = [(count(tool.lookup(q)), count(tool.result(terms_of(q)).content)) for q in queries]
    yield row("tool call", "JSON", tool, costs)


def _cost(socket: Socket, lookup: str, count: Count) -> tuple[int, int]:
    """No token spans a trigger, so each stretch is counted by itself."""
    data, written, forced = lookup.encode(), 0, 0
    while (reply := socket.feed(data)).forced:
        written += count(data[: reply.taken].decode())
        forced += count(reply.forced.decode())
        data = data[reply.taken + len(reply.forced) :]
    socket.end_reply()
    return written, forced


def _counter(name: str) -> Count:
    import tokenizers

    path = Path(name).expanduser()
    if not path.is_file():
        source = Checkpoint(name, path) if path.is_dir() else open_on_hub(name)
        path = source.path("tokenizer.json")
    description = read_text(path)
    try:
        unpadded = {**json.loads(description), "padding": None, "truncation": None}
        tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(unpadded))
        # Since 1.0 a tokenizer must be compiled.
        tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    except Exception as error:  # the library raises nothing more specific
        raise OlddogError(f"{path} is not a tokenizer.json: {first_line(error)}") from None

    def length(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False).ids)

    # The line end takes the blank that SentencePiece puts before a text.
    return lambda text: length(f"\n{text}") - length("\n")
