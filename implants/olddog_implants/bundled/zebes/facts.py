"""The format of facts.txt, which its own first lines explain."""

from collections.abc import Iterable
from itertools import groupby
from string import ascii_lowercase

from olddog_implants.sources.policy import WON, Move

# By rising bit, roughly as the game hands them out. A boss's flag means that it is defeated.
FLAGS = (
    "Morph Ball",
    "Missiles",
    "Bombs",
    "Energy Tank",
    "Charge Beam",
    "Super Missiles",
    "Kraid",
    "Varia Suit",
    "Hi-Jump Boots",
    "Speed Booster",
    "Ice Beam",
    "Wave Beam",
    "Power Bombs",
    "Crocomire",
    "Grapple Beam",
    "Phantoon",
    "Gravity Suit",
    "Draygon",
    "Space Jump",
    "Screw Attack",
    "Ridley",
    "Mother Brain",
)

_LETTERS = dict(zip(FLAGS, ascii_lowercase, strict=False))
_LEGEND = "".join(f"#   {letter} {flag}\n" for flag, letter in _LETTERS.items())
_HEADER = f"""\
# Derived from sm-json-data under CC BY 4.0: see CREDIT.md. Written by importer.py.
# A line is `CODE NAME; EXIT; EXIT...`, and an exit is `TO+GAINS WAY WAY...`. Any one way will do.
# A way lists the flags to hold, and in capitals those to lack; `.` asks for nothing.
{_LEGEND}"""


def spell_facts(places: list[str], moves: list[Move]) -> str:
    codes = {WON: WON} | {place: str(code) for code, place in enumerate(places, 1)}
    lines = {place: f"{codes[place]} {place}" for place in places}
    for (start, end, gains), ways in groupby(moves, lambda m: (m.start, m.end, m.gains)):
        lines[start] += f"; {codes[end]}+{_spell(gains)}".removesuffix("+")
        for way in ways:
            lines[start] += f" {_spell(way.needs) + _spell(way.lacks).upper() or '.'}"
    return _HEADER + "".join(f"{line}\n" for line in lines.values())


def parse_facts(text: str) -> tuple[list[str], list[Move]]:
    rows = [line.split("; ") for line in text.splitlines() if not line.startswith("#")]
    places = dict(row[0].split(" ", 1) for row in rows)
    ends = places | {WON: WON}
    moves = []
    for start, (_, *exits) in zip(places.values(), rows, strict=True):
        for head, *ways in map(str.split, exits):
            end, _, gains = head.partition("+")
            moves += [
                Move(start, ends[end], _parse(way), _parse(way.swapcase()), _parse(gains))
                for way in ways
            ]
    return list(places.values()), moves


def _spell(flags: Iterable[str]) -> str:
    return "".join(sorted(_LETTERS[flag] for flag in flags))


def _parse(letters: str) -> list[str]:
    return [flag for flag, letter in _LETTERS.items() if letter in letters]
