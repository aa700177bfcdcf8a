"""A reply under `trust="model"`: whatever query the model writes is answered."""

from collections.abc import Sequence
from contextlib import closing

from olddog_implants.errors import Fault
from olddog_sim.reference.trigger import Kind, Trigger

from ..evidence.retelling import contradicts
from ..evidence.slots import Table
from ..evidence.wording import fault_sentence
from ..runtime.driver import Driver
from ..runtime.spans import Span
from .reply import Reply, Spans
from .retelling import query_of, retell
from .setup import ChatOptions

_REFUSALS = (Fault.NAME, Fault.RANGE, Fault.UNKNOWN)
# A model retells these as "not in the table", or writes them again and again.
_MALFORMED = (Fault.SYNTAX, Fault.FIELD, Fault.SIZE)
_MOST_MALFORMED = 2


def trusting_reply(
    reply: Reply, driver: Driver, tables: Sequence[Table], options: ChatOptions
) -> Spans:
    """Prose that may have to be replaced is held back until the next trigger, or the end."""
    prose: list[Span] = []
    last: Trigger | None = None
    malformed = 0
    with closing(reply.follow(driver)) as events:
        for event in events:
            if isinstance(event, Span):
                prose.append(event)
                if not _is_held(last, options):
                    yield from reply.show([event])
                continue
            malformed += event.fault in _MALFORMED
            if (
                last
                and last.fault in _MALFORMED
                and malformed >= _MOST_MALFORMED
                and options.style == "named"
            ):
                break
            if _is_held(last, options):
                yield from _before_a_query(reply, tables, last, prose, options)
            yield from reply.show_answer(event)
            prose, last = [], event
            if event.fault in _REFUSALS or (event.is_read and not event.fault):
                reply.outcomes.append("declined" if event.fault else "answered")
    if last:
        yield from _after(reply, tables, last, prose, options)


def _is_held(last: Trigger | None, options: ChatOptions) -> bool:
    if last is None:
        return False
    if last.fault:
        return options.wording is not None or (
            last.fault in _MALFORMED and options.style == "named"
        )
    return options.wording is not None and last.kind == Kind.NAMED_ARROW


def _before_a_query(
    reply: Reply,
    tables: Sequence[Table],
    last: Trigger | None,
    prose: list[Span],
    options: ChatOptions,
) -> Spans:
    assert last
    text = "".join(span.text for span in prose)
    start = max(text.rfind("⟦"), text.rfind("[["))
    if start < 0:
        yield from reply.show(prose)
        return
    yield from _after(
        reply, tables, last, [Span(text[:start].rstrip())] if text[:start].strip() else [], options
    )
    yield from reply.show([Span(f" {text[start:]}")])


def _after(
    reply: Reply, tables: Sequence[Table], last: Trigger, prose: list[Span], options: ChatOptions
) -> Spans:
    is_held = _is_held(last, options)
    if last.fault:
        yield from reply.say(fault_sentence(last.fault, last.cause) if is_held else "")
        return
    table = next((table for table in tables if table.implant is last.implant), None)
    if table is None or last.outputs is None or last.kind != Kind.NAMED_ARROW:
        yield from reply.show(prose if is_held else [])
    elif is_held:
        own = prose if options.wording == "model" else []
        yield from retell(reply, table, query_of(table, last), last.outputs, own)
    elif contradicts(table, query_of(table, last), last.outputs, "".join(s.text for s in prose)):
        reply.note("the words after this answer may not agree with it")
