"""Reads an agent's TOML file, and explains what is wrong with one."""

import difflib
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.support.encodings import read_text

from .stages import DONE, FAILED, KINDS, OTHERWISE, Stage, Template

# What a template can refer to, beside the agent's own memory.
GIVEN = ("name", "mission", "team", "goal", "step", "feedback", "episodes", "recalled", "notes")

_KEYS = (
    "name",
    "mission",
    "team",
    "start",
    "episode",
    "budget",
    "capabilities",
    "memory",
    "stages",
)
_STAGE_KEYS = [field.name for field in fields(Stage)]
_CAPABILITIES = ("implants", "live", "callables", "notes")
_KIND_NAMES = {str: "a string", int: "a whole number", list: "a list", dict: "a table"}
_REQUIRED = object()


@dataclass(frozen=True)
class Budget:
    steps: int = 20
    tokens: int = 20_000  # that the model writes, for the whole goal
    reply_tokens: int = 128
    tries: int = 3  # at one stage
    episodes: int = 3  # the latest, in {episodes}
    recalled: int = 2  # the nearest, in {recalled} and in {notes}
    characters: int = 600  # of one episode, note or piece of memory in a prompt


@dataclass(frozen=True)
class AgentFile:
    path: Path
    name: str
    mission: str
    team: tuple[str, ...]
    implants: tuple[str, ...]
    live: Mapping[str, str | int]
    callables: Mapping[str, str]
    notes: Path | None
    budget: Budget
    memory: Mapping[str, str]
    stages: Mapping[str, Stage]
    start: str
    episode: Template


@contextmanager
def within(place: object) -> Iterator[None]:
    try:
        yield
    except OlddogError as error:
        raise OlddogError(f"{place}: {error}") from error.__cause__


def read_agent_file(path: str | os.PathLike[str]) -> AgentFile:
    """No code is run, and no implant is loaded."""
    text = read_text(Path(path))
    with within(path):
        try:
            agent = _agent(Path(path), _Table(tomllib.loads(text), "", _KEYS))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise OlddogError(f"not valid TOML: {error}") from None
        _check_references(agent)
        _check_routes(agent)
    return agent


def _check_among(name: str, known: Collection[str], what: str) -> None:
    if name not in known:
        close = difflib.get_close_matches(name, known, 1)
        hint = (
            f"did you mean {close[0]!r}?" if close else f"there are: {', '.join(known) or 'none'}"
        )
        raise OlddogError(f"{name!r} is not {what}; {hint}")


class _Table:
    def __init__(self, values: dict[str, Any], prefix: str, keys: Collection[str] | None) -> None:
        self.values, self.prefix = values, prefix
        for key in values if keys else ():
            with within(prefix + key):
                _check_among(key, keys or (), "a key here")

    def get(self, key: str, *kinds: type, default: Any = _REQUIRED) -> Any:
        if key not in self.values:
            if default is _REQUIRED:
                raise OlddogError(f"{self.prefix}{key} is missing")
            return default
        if type(self.values[key]) not in kinds:
            wanted = " or ".join(_KIND_NAMES[kind] for kind in kinds)
            raise OlddogError(f"{self.prefix}{key} must be {wanted}")
        return self.values[key]

    def table(self, key: str, keys: Collection[str] | None = None) -> "_Table":
        return _Table(self.get(key, dict, default={}), f"{self.prefix}{key}.", keys)

    def each(self, *kinds: type) -> dict[str, Any]:
        return {key: self.get(key, *kinds) for key in self.values}

    def strings(self, key: str) -> tuple[str, ...]:
        value = self.get(key, list, str, default=[])
        values = [value] if isinstance(value, str) else value
        if not all(isinstance(each, str) and each.strip() for each in values):
            raise OlddogError(f"{self.prefix}{key} must list strings that are not blank")
        return tuple(values)

    def count(self, key: str, least: int) -> int:
        count: int = self.get(key, int, default=least)
        if count < least:
            raise OlddogError(f"{self.prefix}{key} must be at least {least}")
        return count

    def template(self, key: str, default: Any = _REQUIRED) -> Template:
        text = self.get(key, str, default=default)
        with within(self.prefix + key):
            if not text.strip():
                raise OlddogError("it is blank")
            return Template(text)


def _agent(path: Path, top: _Table) -> AgentFile:
    capabilities, stages = top.table("capabilities", _CAPABILITIES), top.table("stages")
    budget = top.table("budget", [field.name for field in fields(Budget)])
    notes = capabilities.get("notes", str, default=None)
    if notes is not None and not os.path.isdir(path.parent / notes):
        raise OlddogError(f"capabilities.notes: {path.parent / notes} is not a folder")
    if not stages.values:
        raise OlddogError("there are no stages: add a table such as [stages.think]")
    if not top.get("name", str).strip():
        raise OlddogError("name is blank, but goals and episodes are stored under it")
    return AgentFile(
        path=path,
        name=top.get("name", str),
        mission=top.get("mission", str).strip(),
        team=top.strings("team"),
        implants=capabilities.strings("implants"),
        live=capabilities.table("live").each(str, int),
        callables=capabilities.table("callables").each(str),
        notes=None if notes is None else path.parent / notes,
        budget=Budget(**{key: budget.count(key, 1) for key in budget.values}),
        memory={name: str(value) for name, value in top.table("memory").each(str, int).items()},
        stages={name: _stage(stages.table(name, _STAGE_KEYS)) for name in stages.values},
        start=top.get("start", str, default=next(iter(stages.values))),
        episode=top.template("episode", "{goal}\n{episodes}"),
    )


def _stage(table: _Table) -> Stage:
    following, expect = table.get("next", str, dict), _expected(table)
    examples = table.get("examples", list, default=[])
    if not all(type(pair) is list and list(map(type, pair)) == [str, str] for pair in examples):
        raise OlddogError(f'{table.prefix}examples must list pairs: [["prompt", "reply"], …]')
    return Stage(
        prompt=table.template("prompt"),
        expect=expect,
        store=table.get("store", str),
        next={OTHERWISE: following}
        if isinstance(following, str)
        else table.table("next").each(str),
        examples=tuple((prompt, reply) for prompt, reply in examples),
        lookups=table.count("lookups", 1 if expect == "answer" else 0),
        call=table.template("call") if "call" in table.values else None,
        recall=table.template("recall", "{goal}"),
        episode=table.template("episode") if "episode" in table.values else None,
    )


def _expected(table: _Table) -> str | tuple[str, ...] | re.Pattern[str]:
    expect = table.get("expect", str, list, dict, default="text")
    if isinstance(expect, str):
        with within(f"{table.prefix}expect"):
            _check_among(expect, KINDS, "a kind of output, a list of choices or { pattern = … }")
        return expect
    if isinstance(expect, list):
        if not expect:
            raise OlddogError(f"{table.prefix}expect lists no choices")
        return table.strings("expect")
    try:
        return re.compile(table.table("expect", ["pattern"]).get("pattern", str))
    except (re.error, OverflowError) as error:
        raise OlddogError(f"{table.prefix}expect.pattern: {error}") from None


def _check_references(agent: AgentFile) -> None:
    slots = {f"memory.{name}": name for name in agent.memory}
    templates: dict[str, Template | None] = {"episode": agent.episode}
    for name, stage in agent.stages.items():
        slots[f"stages.{name}.store"] = stage.store
        for key in ("prompt", "call", "recall", "episode"):
            templates[f"stages.{name}.{key}"] = getattr(stage, key)
        if stage.call and not stage.call.names:
            with within(f"stages.{name}.call"):
                _check_among(stage.call.filled(str), agent.callables, "among the callables")
        if stage.lookups and not agent.implants:
            raise OlddogError(f"stages.{name} needs a lookup, but capabilities.implants is empty")
        if stage.recall.names & {"recalled", "notes"}:
            raise OlddogError(f"stages.{name}.recall cannot refer to what it recalls")
    for place, slot in slots.items():
        if slot in GIVEN or not slot.isidentifier():
            raise OlddogError(f"{place}: {slot!r} is {'taken' if slot in GIVEN else 'not a name'}")
    known = dict.fromkeys([*GIVEN, *slots.values()])
    for place, template in templates.items():
        for name in sorted(template.names) if template else ():
            with within(place):
                _check_among(name, known, "in memory, and no stage stores it")
                if name == "notes" and agent.notes is None:
                    raise OlddogError("{notes} needs a folder in capabilities.notes")


def _check_routes(agent: AgentFile) -> None:
    with within("start"):
        _check_among(agent.start, agent.stages, "a stage")
    for name, stage in agent.stages.items():
        if name in (DONE, FAILED):
            raise OlddogError(f"stages.{name}: that name is kept for the end of a goal")
        with within(f"stages.{name}"):
            for target in stage.next.values():
                _check_among(target, [*agent.stages, DONE, FAILED], "a stage to go to")
            if isinstance(stage.expect, tuple) and not stage.call:
                for choice in stage.expect:
                    stage.following(choice)
    reached = [agent.start]
    for name in reached:
        targets = agent.stages[name].next.values() if name in agent.stages else ()
        reached += set(targets) - set(reached)
    for name in [*agent.stages, DONE]:
        if name not in reached:
            raise OlddogError(f"no `next` leads from the start, {agent.start!r}, to {name!r}")
    if not any(stage.episode for stage in agent.stages.values()):
        raise OlddogError("no stage ends a step: give one an `episode`")
