"""Derives facts.txt from a copy of sm-json-data.

python -m tools.zebes_import.importer FOLDER > facts.txt
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from olddog_implants.bundled.zebes.facts import FLAGS, spell_facts
from olddog_implants.errors import OlddogError
from olddog_implants.sources.policy import WON, Move
from olddog_implants.support.files import read_file

from .conditions import Way
from .requirements import Json, Requirements
from .rooms import Room


class Door(NamedTuple):
    room: int
    node: int


# The game starts at the ship, a free walk from this door, and ends by boarding it.
_START = Door(room=8, node=2)
_ESCAPE = Door(room=8, node=6)


class _Step(NamedTuple):
    end: Door
    gains: frozenset[str]
    way: Way


def derive_facts(folder: Path) -> str:
    requirements = Requirements(lambda name: _read_json(folder / name))
    files = map(_read_json, sorted(folder.glob("region/**/*.json")))
    rooms = {room["id"]: room for room in files if "nodes" in room and not _is_prologue(room)}
    leads_to = dict(_connections(folder)) | {_ESCAPE: _ESCAPE}
    crossings = {number: Room(room, requirements) for number, room in rooms.items()}
    doors = sorted(set(leads_to.values()) - {_ESCAPE})
    steps = {door: _steps(door, crossings[door.room], leads_to) for door in doors}
    usual = _usual_entrances(steps)
    names = {door: _name(rooms[door.room], door, usual[door.room]) for door in doors}
    ends = names | {_ESCAPE: WON}
    moves = [
        Move(names[door], ends[end], sorted(way.needs), sorted(way.lacks), sorted(gains))
        for door in doors
        for end, gains, way in steps[door]
    ]
    return spell_facts(sorted(names.values()), moves)


def _read_json(path: Path) -> Json:
    try:
        return json.loads(read_file(path))
    except ValueError as error:
        raise OlddogError(f"{path}: {error}") from None


def _is_prologue(entry: Json) -> bool:
    return bool(entry["area"] == "Ceres Station")


def _connections(folder: Path) -> Iterator[tuple[Door, Door]]:
    for path in sorted(folder.glob("connection/**/*.json")):
        for connection in _read_json(path)["connections"]:
            if not any(map(_is_prologue, connection["nodes"])):
                one, other = (Door(end["roomid"], end["nodeid"]) for end in connection["nodes"])
                yield one, other
                if connection["direction"] == "Bidirectional":
                    yield other, one


def _steps(door: Door, room: Room, leads_to: dict[Door, Door]) -> list[_Step]:
    """Those that collect less come first, so that the advice has no needless errands."""
    steps = [
        _Step(leads_to[Door(door.room, node)], gains, way)
        for (node, gains), condition in room.exits(door.node).items()
        if Door(door.room, node) in leads_to
        for way in condition
        if not gains & way.needs
    ]
    return sorted(steps, key=lambda s: (len(s.gains), s.end, *map(_bits, (s.gains, *s.way))))


def _bits(flags: frozenset[str]) -> list[int]:
    return sorted(map(FLAGS.index, flags))


def _usual_entrances(steps: dict[Door, list[_Step]]) -> dict[int, Door]:
    """The door by which each room is first entered, exploring all that opens with each find."""
    visited, held = [_START], frozenset[str]()
    while True:
        found = held
        for door in visited:
            for end, gains, way in steps[door]:
                if way.needs <= held and way.lacks.isdisjoint(held) and end != _ESCAPE:
                    found |= gains
                    if end not in visited:
                        visited.append(end)
        if found == held:
            return {door.room: door for door in reversed([*visited, *steps])}
        held = found


def _name(room: Json, door: Door, usual: Door) -> str:
    node = next(node for node in room["nodes"] if node["id"] == door.node)
    entrance = " ".join(re.findall(r"\w+", node["name"])).lower()
    return str(room["name"]) if door == usual else f"{room['name']} ({entrance})"


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the facts behind the zebes implant.")
    parser.add_argument("folder", type=Path, help="a copy of sm-json-data")
    try:
        sys.stdout.write(derive_facts(parser.parse_args().folder))
    except OlddogError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
