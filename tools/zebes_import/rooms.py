"""Crossing one room: from a door, by way of its items and fights, to each door that opens."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from olddog_implants.bundled.zebes.facts import FLAGS

from .conditions import ALWAYS, Condition, Way, all_of, any_of
from .requirements import TRACKED, Json, Requirements, plain_door

_DOOR_COLOURS = {
    "red": "h_openRedDoor",
    "green": "h_openGreenDoor",
    "yellow": "h_openYellowDoor",
    "eye": "h_openEyeDoor",
}
_INVENTORY = frozenset(FLAGS)


class _Spot(NamedTuple):
    """At a node of the room, or in its doorway while `entering` or once `gone`."""

    node: int
    stage: str = "inside"


class _Action(NamedTuple):
    end: _Spot
    condition: Condition
    does: frozenset[str] = frozenset()
    undoes: frozenset[str] = frozenset()


class Room:
    def __init__(self, room: Json, requirements: Requirements) -> None:
        self._condition = requirements.condition
        self._nodes = {node["id"]: node for node in room["nodes"]}
        self._plain_doors = frozenset(
            plain_door(node["id"])
            for node in room["nodes"]
            if node["nodeSubType"] not in _DOOR_COLOURS and "locks" not in node
        )
        self._actions: dict[_Spot, list[_Action]] = defaultdict(list)
        for node in room["nodes"]:
            self._add_node(node)
        for strat in room["strats"]:
            self._add_strat(strat)

    def _add_node(self, node: Json) -> None:
        inside = _Spot(node["id"])
        if node.get("useImplicitComeInNormally", True):
            self._actions[_Spot(node["id"], "entering")].append(_Action(inside, ALWAYS))
        if node["nodeType"] in ("door", "exit") and node.get("useImplicitLeaveNormally", True):
            self._actions[inside].append(_Action(_Spot(node["id"], "gone"), self._open(node)))
        if item := TRACKED.get(node.get("nodeItem")):
            self._actions[inside].append(_Action(inside, self._open(node), frozenset([item])))

    def _add_strat(self, strat: Json) -> None:
        """A strat is the data set's word for one way from a node to a node."""
        entrance, leaving = strat.get("entranceCondition"), strat.get("exitCondition")
        if (
            (entrance and "comeInNormally" not in entrance)
            or (leaving and "leaveNormally" not in leaving)
            or strat.keys() & {"bypassesDoorShell", "startsWithShineCharge", "gModeRegainMobility"}
        ):
            return
        start, end = strat["link"]
        condition = self._condition(strat["requires"])
        if leaving:
            condition = all_of([condition, self._open(self._nodes[end])])
        events = [TRACKED.get(flag, flag) for flag in strat.get("setsFlags", [])]
        action = _Action(
            end=_Spot(end, "gone" if leaving else "inside"),
            condition=condition,
            does=frozenset(events + strat.get("clearsObstacles", [])),
            undoes=frozenset(strat.get("resetsObstacles", [])),
        )
        self._actions[_Spot(start, "entering" if entrance else "inside")].append(action)

    def _open(self, node: Json) -> Condition:
        """What it takes to pass a door or to pick up an item."""
        locks = node.get("locks", [])
        parts = [self._unlocked(lock) for lock in locks]
        colour = _DOOR_COLOURS.get(node["nodeSubType"])
        if colour and all(lock["lockType"] != "coloredDoor" for lock in locks):
            parts.append(self._condition(colour))
        return all_of(parts)

    def _unlocked(self, lock: Json) -> Condition:
        never_shut = [{"not": cause} for cause in lock.get("lock", [])]
        opened = [strat["requires"] for strat in lock["unlockStrats"]]
        return self._condition({"or": never_shut + opened})

    def exits(self, entrance: int) -> dict[tuple[int, frozenset[str]], Condition]:
        """For each exit and set of flags gained, what must be held on entering."""
        start = _Spot(entrance, "entering"), self._plain_doors
        reached = {start: ALWAYS}
        waiting = [start]
        while waiting:
            spot, done = state = waiting.pop()
            for action in self._actions[spot]:
                way_on = all_of([reached[state], frozenset(_still_asked(action.condition, done))])
                after = action.end, (done | action.does) - action.undoes
                known = reached.get(after, frozenset())
                if (wider := any_of([known, way_on])) != known:
                    reached[after] = wider
                    waiting.append(after)
        exits = defaultdict(list)
        for (spot, done), condition in reached.items():
            if spot.stage == "gone":
                exits[spot.node, done & _INVENTORY].append(condition)
        return {outcome: any_of(conditions) for outcome, conditions in exits.items()}


def _still_asked(condition: Condition, done: frozenset[str]) -> Iterator[Way]:
    """What a condition asks of the inventory on entering, given what was done since."""
    for way in condition:
        if way.needs - done <= _INVENTORY and way.lacks.isdisjoint(done):
            yield Way(way.needs - done, way.lacks & _INVENTORY)
