"""How the release wrote the files beside this one. It is a record, and a start for the next."""

import argparse
import hashlib
import json
import re
import runpy
import shutil
import time
from contextlib import chdir
from datetime import date
from pathlib import Path

import openpyxl

import olddog
from olddog.agent import BackBurner, Store, TaskChat
from tests.compatibility.support import (
    QUERY,
    QUESTION,
    Scripted,
    advice,
    command,
    output,
    parser_of,
    scripted_engine,
    write_embedder,
)

CENTURY = 100 * 365 * 86400
PROGRAM = """\
⟦state⟧ → →
⟦Parlor⟧ ∈ → ∋
set #121.0.0.1 MAR
load MAR MDR
extract MDR #255.0.0.0 r0 ; the next room
decode r0
set 0 r1
again:
add r1 7 r1
compare r1 40 flag
if_less flag jump again
get_decimal r1
"""


def tables():
    book = openpyxl.Workbook()
    book.properties.creator = None
    book.active.title = "Old"
    book.active.append(["item", "qty_min", "qty_max", "sold", "extras", "price"])
    book.active.append(["Bolt", 1, 99, date(2020, 1, 1), "*", 9])
    sheet = book.create_sheet("Now")
    sheet.append(["item", "qty_min", "qty_max", "sold", "extras", "price"])
    sheet.append(["Bolt", 1, 9, date(2025, 3, 1), "Zinc, -Boxed", 0.5])
    sheet.append(["Bolt", 10, 99, date(2025, 3, 1), "Boxed", 0.25])
    sheet.append(["Nut", 1, 99, date(2025, 3, 4), "*", 2])
    for cell in sheet["F"][1:]:
        cell.number_format = "0.00"
    book.save("stock.xlsx")
    output("compile", "rates.csv", "--outputs", "tier,price", "--write-manifest", "rates.toml")
    output("compile", "networks.tsv", "--outputs", "site,vlan", "--longest-prefix")
    output("compile", "stock.xlsx", "--outputs", "price", "--sheet", "Now")
    output("compile", "doors.toml")


def logic():
    for source in sorted(Path().iterdir()):
        output("compile", source)


def python():
    sources = runpy.run_path("sources.py")
    for name in ("postage", "house", "times", "from_dd", "from_oxidd"):
        sources[name]().save(f"{name}.implant")


def agent():
    with olddog.Socket("tutorial", live={0: "121.0.0.0"}) as socket, Store("tasks.sqlite") as store:
        with BackBurner(socket, store) as burner:
            TaskChat(burner, Scripted(f"{QUERY} Go there.")).say(QUESTION)
            burner.defer("rest", "room is Climb", expires_in=CENTURY)
            burner.finish(burner.defer("wave", "room is Construction Zone"), "Waved. Grüß dich!")
            burner.defer("cheer", "gain has Missiles")
            burner.cancel(burner.defer("shout", "room is Parlor").id)
            burner.defer("hurry", "room is Flyway", expires_in=0.2)
            burner.defer("never", "room is Climb and next is Flyway")
            burner.defer("count", "@7 > 100 or items has Bombs, Charge Beam")
            time.sleep(0.3)
            burner.set_live("items has Morph Ball")
        with BackBurner(socket, store, conversation="other") as burner:
            burner.defer("dig", "room is Green Shaft")
    write_embedder(Path("embedder"))
    with scripted_engine() as engine:
        pursue = ["agent", "guide.toml", "--llm", engine.url, "--embedder", "embedder", "--goal"]
        engine.texts += ["fast", advice("Climb"), "", "2", "Signed, Fido"]
        output(*pursue, "Find the Parlor")
        engine.texts += ["slow", advice("Climb"), ""]
        assert command(*pursue, "Reach the windy Flyway", "--steps", 1).status == 1
    shutil.rmtree("embedder")


def texts():
    with scripted_engine() as engine:
        engine.texts += ["⟦region: EU; weight: 1; shipped: 2025-06-01⟧ →", " The tier is light."]
        engine.texts += ["⟦region: UK; weight: 99; shipped: 2025-06-01⟧ →", " It is freight."]
        files = ["--questions", "questions.jsonl", "--results", "results.jsonl"]
        output("eval", "../tables/rates.implant", "--method", "named", "--llm", engine.url, *files)
    output("transcripts", "../python/times.implant", "-n", 3, "-o", "chats.jsonl")
    played = output("run", "-i", "tutorial", "--live", "0=121.0.0.0", "-", stdin=PROGRAM)
    Path("played.txt").write_bytes(played.encode())


def flags():
    def described(action):
        return {
            "names": action.option_strings or [action.dest],
            "arity": 1 if action.nargs is None else action.nargs,
            "required": action.required and action.nargs != "*",
            "repeats": isinstance(action, argparse._AppendAction),
            "choices": action.choices and list(action.choices),
            "default": action.default,
        }

    lines = [
        json.dumps({"command": name, **described(action)}, default=str) + "\n"
        for name in re.findall(r"^    (\w+)", output("--help"), re.MULTILINE)
        for action in parser_of(name)._actions
        if action.dest != "help"
    ]
    Path("flags.jsonl").write_text("".join(lines))


def sums():
    files = [p for p in sorted(Path().rglob("*.*")) if p.suffix not in ("", ".py", ".pyc")]
    lines = [f"{hashlib.sha256(p.read_bytes()).hexdigest()}  {p.as_posix()}\n" for p in files]
    Path("SHA256SUMS").write_text("".join(lines))


if __name__ == "__main__":
    with chdir(Path(__file__).parent):
        if Path("SHA256SUMS").exists():
            raise SystemExit("these files are already written, and are never written again")
        for write in (tables, logic, python, agent, texts):
            with chdir(write.__name__):
                write()
        flags()
        sums()
