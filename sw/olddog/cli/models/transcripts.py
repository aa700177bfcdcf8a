"""`olddog transcripts`"""

import argparse
import json
import sys
from pathlib import Path

from tqdm import tqdm

from olddog.training import transcripts
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.support.files import write_atomically

_MOST = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implant", metavar="IMPLANT", help="a file, a source or a bundled name")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.jsonl", help="(default: standard output)"
    )
    parser.add_argument("-n", "--count", type=int, default=1000, help="how many (default: 1000)")
    parser.add_argument("--seed", type=int, default=0, help="picks the facts (default: 0)")


def run(options: argparse.Namespace) -> int:
    if not 1 <= options.count <= _MOST:
        raise OlddogError(f"--count must be 1 to {_MOST:,}, not {options.count}")
    if options.output and options.output.suffix.lower() != ".jsonl":
        raise OlddogError(f"{options.output}: the output's name must end in .jsonl")
    chats = transcripts(Implant.load(options.implant), options.count, seed=options.seed)
    shown = tqdm(chats, total=options.count, unit="chat", delay=1, disable=None)
    content = "".join(json.dumps(chat, ensure_ascii=False) + "\n" for chat in shown).encode()
    if options.output:
        write_atomically(options.output, content)
    else:
        sys.stdout.buffer.write(content)
    return 0
