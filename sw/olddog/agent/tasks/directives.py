"""How a model, or a user's slash command, acts on the deferred tasks."""

import re
from collections.abc import Iterator, Sequence

from olddog.prompting.grammar import literal
from olddog.runtime.spans import Span
from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import name_key, split_unescaped, unescape

from .conditions import parse_condition
from .scheduler import BackBurner, Task

VERBS = ("defer", "change", "cancel", "set")

_OPENING = re.compile(rf"\[({'|'.join(VERBS)}):\Z".encode())
_DIRECTIVE = re.compile(rf"\[({'|'.join(VERBS)}):((?:\\.|[^\\\]\n])*)(\]?)")
_WITHIN = re.compile(r"[;,]? within ([0-9]{1,9}) (second|minute|hour|day)s?\Z", re.IGNORECASE)
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}


def directive_grammar(burner: BackBurner, written: bytes) -> str | None:
    """What may follow `[verb:`. It fixes the shape and the first field, and leaves values open."""
    if not (opening := _OPENING.search(written)):
        return None
    verb, schema = opening[1].decode(), burner.socket.implants[0].schema
    fields = schema.inputs if verb == "set" else schema.inputs + schema.outputs
    task, waiting = r"/[^;\x5d⟦⟨\r\n]/{1,100}", burner.tasks(only_open=True)
    if verb != "defer" and waiting:
        task = f"({' | '.join(literal(each.text) for each in waiting)})"
    names = " | ".join(literal(f"{field.name} ") for field in fields)
    condition = rf"({names}) /[^\x5d⟦⟨\r\n]/{{1,200}}"
    body = {"cancel": task, "set": condition}.get(verb, f'{task} "; when " {condition}')
    return f'start: BODY\nBODY: " " {body} "]"'


def directives_in(spans: Sequence[Span]) -> Iterator[tuple[str, str, bool]]:
    """Each verb, its text and whether it is closed. An implant's names give no orders."""
    for span in spans:
        for verb, body, closing in _DIRECTIVE.findall(span.text) if span.source == "model" else ():
            yield verb, body, bool(closing)


def apply_directive(burner: BackBurner, verb: str, body: str, *, said: str | None = None) -> None:
    """`said` is the user's message, if it is the model that gives the order."""
    body = " ".join(body.split())
    if verb == "set":
        if said is not None:
            _check_source(burner, body, said)
        return burner.set_live(body)
    if verb == "cancel":
        burner.cancel(_task(burner, body).id)
        return
    parts = re.fullmatch("(.+?); ?when (.+)", body) or re.fullmatch("(.+) when (.+)", body)
    if not parts:
        raise OlddogError("write TASK when CONDITION")
    text, condition, seconds = parts[1], parts[2], None
    if limit := _WITHIN.search(condition):
        condition, seconds = condition[: limit.start()], int(limit[1]) * _SECONDS[limit[2].lower()]
    if verb == "change":
        burner.change(_task(burner, text).id, condition, expires_in=seconds)
        return
    for task in burner.tasks(only_open=True):
        if name_key(f"{task.text};{task.condition}") == name_key(f"{text};{condition}"):
            raise OlddogError(f"{task} is waiting already")
    burner.defer(text, condition, expires_in=seconds)


def _task(burner: BackBurner, name: str) -> Task:
    if name.isascii() and name.isdigit() and len(name) < 19:
        return burner.task(int(name))
    found = [task for task in burner.tasks(only_open=True) if name_key(task.text) == name_key(name)]
    if len(found) != 1:
        raise OlddogError(f"{len(found) or 'no'} waiting tasks are called {name!r}; use a number")
    return found[0]


def _check_source(burner: BackBurner, facts: str, said: str) -> None:
    """Live words are the ground truth, so a model may only pass on what the user just wrote."""
    if not burner.tasks(only_open=True):
        raise OlddogError("no task is waiting for it")
    for clauses in parse_condition(facts, burner.socket.implants):
        for clause in clauses:
            for value in (unescape(each).strip() for each in split_unescaped(clause.value, ",")):
                if not re.search(rf"(?<![\w.-]){re.escape(value)}(?!\.?\w)", said, re.IGNORECASE):
                    raise OlddogError(f"you did not say {value!r}")
