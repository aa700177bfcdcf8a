"""Reads an agent's TOML file, and explains what is wrong with one."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.support.encodings import read_text
from olddog_implants.support.messages import suggestion
from olddog_implants.support.toml import Keys, TomlFile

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


class _File(TomlFile):
    """The values that an agent's file holds. Its stages look alike, so errors give whole keys."""

    def error(self, keys: Keys, cause: object) -> OlddogError:
        return super().error(keys, f"{'.'.join(keys)}: {cause}")

    def check_among(self, keys: Keys, name: str, known: Collection[str], what: str) -> None:
        if name not in known:
            hint = suggestion(name, known) or f"; there are: {', '.join(known) or 'none'}"
            raise self.error(keys, f"{name!r} is not {what}{hint}")

    def strings(self, keys: Keys) -> tuple[str, ...]:
        value = self.get(keys, (list, str), [])
        values = [value] if isinstance(value, str) else value
        if not all(isinstance(each, str) and each.strip() for each in values):
            raise self.error(keys, "it must list strings that are not blank")
        return tuple(values)

    def count(self, keys: Keys, least: int) -> int:
        count: int = self.get(keys, int, least)
        if count < least:
            raise self.error(keys, f"it must be at least {least}")
        return count

    def template(self, keys: Keys, default: str | None = None) -> Template:
        text = self.get(keys, str, default) if default else self.need(keys, str)
        with self.blaming(keys):
            if not text.strip():
                raise OlddogError("it is blank")
            return Template(text)


def read_agent_file(path: str | os.PathLike[str]) -> AgentFile:
    """No code is run, and no implant is loaded."""
    file = _File(Path(path), read_text(Path(path)))
    agent = _agent(file)
    _check_references(file, agent)
    _check_routes(file, agent)
    return agent


def _agent(file: _File) -> AgentFile:
    file.check_keys((), _KEYS)
    file.check_keys(("capabilities",), _CAPABILITIES)
    file.check_keys(("budget",), [field.name for field in fields(Budget)])
    folder, notes = file.path.parent, file.get(("capabilities", "notes"), str)
    if notes is not None and not os.path.isdir(folder / notes):
        raise file.error(("capabilities", "notes"), f"{folder / notes} is not a folder")
    if not (stages := file.values(("stages",), dict)):
        raise file.error(("stages",), "there are none: add a table such as [stages.think]")
    if not (name := file.need(("name",), str)).strip():
        raise file.error(("name",), "it is blank, but goals and episodes are stored under it")
    budget = {key: file.count(("budget", key), 1) for key in file.values(("budget",), int)}
    return AgentFile(
        path=file.path,
        name=name,
        mission=file.need(("mission",), str).strip(),
        team=file.strings(("team",)),
        implants=file.strings(("capabilities", "implants")),
        live=file.values(("capabilities", "live"), (str, int)),
        callables=file.values(("capabilities", "callables"), str),
        notes=None if notes is None else folder / notes,
        budget=Budget(**budget),
        memory={key: str(value) for key, value in file.values(("memory",), (str, int)).items()},
        stages={key: _stage(file, ("stages", key)) for key in stages},
        start=file.get(("start",), str, next(iter(stages))),
        episode=file.template(("episode",), "{goal}\n{episodes}"),
    )


def _stage(file: _File, at: Keys) -> Stage:
    file.check_keys(at, _STAGE_KEYS)
    given, expect = file.get(at, dict), _expected(file, (*at, "expect"))
    target = file.need((*at, "next"), (str, dict))
    examples = file.get((*at, "examples"), list, [])
    if not all(type(pair) is list and list(map(type, pair)) == [str, str] for pair in examples):
        raise file.error((*at, "examples"), 'it must list pairs: [["prompt", "reply"], …]')
    return Stage(
        prompt=file.template((*at, "prompt")),
        expect=expect,
        store=file.need((*at, "store"), str),
        next={OTHERWISE: target} if isinstance(target, str) else file.values((*at, "next"), str),
        examples=tuple((prompt, reply) for prompt, reply in examples),
        lookups=file.count((*at, "lookups"), 1 if expect == "answer" else 0),
        call=file.template((*at, "call")) if "call" in given else None,
        recall=file.template((*at, "recall"), "{goal}"),
        episode=file.template((*at, "episode")) if "episode" in given else None,
    )


def _expected(file: _File, at: Keys) -> str | tuple[str, ...] | re.Pattern[str]:
    expect = file.get(at, (str, list, dict), "text")
    if isinstance(expect, str):
        what = "a kind of output, a list of choices or { pattern = … }"
        file.check_among(at, expect, KINDS, what)
        return expect
    if isinstance(expect, list):
        if not expect:
            raise file.error(at, "it lists no choices")
        return file.strings(at)
    file.check_keys(at, ["pattern"])
    try:
        return re.compile(file.need((*at, "pattern"), str))
    except (re.error, OverflowError) as error:
        raise file.error((*at, "pattern"), error) from None


def _check_references(file: _File, agent: AgentFile) -> None:
    slots: dict[Keys, str] = {("memory", name): name for name in agent.memory}
    templates: dict[Keys, Template | None] = {("episode",): agent.episode}
    for name, stage in agent.stages.items():
        at = ("stages", name)
        slots[*at, "store"] = stage.store
        for key in ("prompt", "call", "recall", "episode"):
            templates[*at, key] = getattr(stage, key)
        if stage.call and not stage.call.names:
            called = stage.call.filled(str)
            file.check_among((*at, "call"), called, agent.callables, "among the callables")
        if stage.lookups and not agent.implants:
            raise file.error(at, "it needs a lookup, but capabilities.implants is empty")
        if stage.recall.names & {"recalled", "notes"}:
            raise file.error((*at, "recall"), "it cannot refer to what it recalls")
    for place, slot in slots.items():
        if slot in GIVEN or not slot.isidentifier():
            raise file.error(place, f"{slot!r} is {'taken' if slot in GIVEN else 'not a name'}")
    known = dict.fromkeys([*GIVEN, *slots.values()])
    for place, template in templates.items():
        for name in sorted(template.names) if template else ():
            file.check_among(place, name, known, "in memory, and no stage stores it")
            if name == "notes" and agent.notes is None:
                raise file.error(place, "{notes} needs a folder in capabilities.notes")


def _check_routes(file: _File, agent: AgentFile) -> None:
    file.check_among(("start",), agent.start, agent.stages, "a stage")
    for name, stage in agent.stages.items():
        at = ("stages", name)
        if name in (DONE, FAILED):
            raise file.error(at, "that name is kept for the end of a goal")
        for target in stage.next.values():
            file.check_among(
                (*at, "next"), target, [*agent.stages, DONE, FAILED], "a stage to go to"
            )
        if isinstance(stage.expect, tuple) and not stage.call:
            with file.blaming((*at, "next")):
                for choice in stage.expect:
                    stage.following(choice)
    reached = [agent.start]
    for name in reached:
        targets = agent.stages[name].next.values() if name in agent.stages else ()
        reached += set(targets) - set(reached)
    for name in [*agent.stages, DONE]:
        if name not in reached:
            cause = f"no `next` leads from the start, {agent.start!r}, to {name!r}"
            raise file.error(("stages", name), cause)
    if not any(stage.episode for stage in agent.stages.values()):
        raise file.error(("stages",), "no stage ends a step: give one an `episode`")
