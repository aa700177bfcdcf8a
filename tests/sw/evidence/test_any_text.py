"""What holds for every message, and for every question of the tuning sets."""

import datetime
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import olddog
from olddog.evidence.interpreter import Context, Interpreter
from olddog.evidence.request import Evidence
from olddog.evidence.wording import in_words

TUNING = Path(__file__).parents[3] / "benchmarks" / "questions" / "tuning"
PIECES = """
and or not no yes none to from is the a I it but if instead more later back only also price , . ? :
; - / ( ) { } & $ € % ' \\ ⟦ ⟧ \0 ² ½ ٣ İ ß ﷺ \u0301 😀 0 1 2 -3 2.5 1,500 1e9 0x41
99999999999999999999
one half dozen few kg lb C years days May tomorrow 2027 04/05/2027 9999-12-31 10.1.2.3 Japan Zanthe
"""


def message(rng, table):
    own = [text for slot in table.slots for text in (slot.name, *slot.names, "2")]
    words = [rng.choice(rng.choice([own, PIECES.split()])) for _ in range(rng.randrange(9))]
    return "".join(word + rng.choice([" "] * 8 + ["", "\n"]) for word in words)


@pytest.mark.parametrize("seed", range(3))
def test_no_text_crashes_and_every_answer_has_evidence(ask, interpreter, table_names, seed):
    rng, answered = random.Random(seed), 0
    for name in [*table_names, "calendar"] * 6:
        (table,) = interpreter(name).tables
        turns = " >> ".join(message(rng, table) for _ in range(rng.randint(1, 3)))
        script = rng.choice([{}, {"shunned": True}, {"shunned": False, "favourite": "Zanthe"}])
        reply = ask(name, turns, **script)
        assert bool(reply.words) == bool(reply.understood.decisions), turns
        for decision in (d for d in reply.understood.decisions if d.outcome == "answered"):
            answered += 1
            for slot in set(table.slots) - decision.idle:
                fill, value = decision.request.fills[slot], decision.queries[0][slot]
                assert fill.is_given and value in fill.values, turns
                assert fill.evidence != Evidence.DEFAULT or value == slot.default, turns
    assert answered


@pytest.mark.parametrize("piece", ["1,", "one ", "2 kg and ", "and ", "to Corsey or ", "9"])
@pytest.mark.parametrize("table", ["parcel", "ferry", "calendar"])
def test_a_long_repetition_gets_no_answer(ask, table, piece):
    decisions = ask(table, (piece * 4000)[:4000]).understood.decisions
    assert not any(each.outcome == "answered" for each in decisions)


@pytest.mark.parametrize(
    "name",
    ["customers", "traps", "breadth", "services", "trades", "trade_traps", "hires", "hire_traps"],
)
def test_the_recognisers_alone_give_no_wrong_value(name):
    folder, interpreters, wrong, right = TUNING / name, {}, [], 0
    for key, entry in json.loads((folder / "tables.json").read_bytes()).items():
        implant = olddog.compile(folder / entry["file"], outputs=entry["outputs"])
        interpreters[key] = Interpreter([replace(implant, description=entry["description"])])
    questions = list(map(json.loads, (folder / "questions.jsonl").read_bytes().splitlines()))
    for question in questions:
        context, today = Context(), datetime.date(2026, 12, 1)
        for text in question["turns"]:
            understood = interpreters[question["table"]].understand(
                text, context, None, None, today
            )
            context = understood.context
        showing = ("answered",) if question["expect"] == "ask" else ("answered", "listed")
        shown = {a for d in understood.decisions if d.outcome in showing for a in answers_of(d)}
        wanted = set(question["answers"] if question["expect"] == "answer" else ())
        right += bool(shown) and shown == wanted
        wrong += [question["turns"]] if shown - wanted else []
    assert not wrong
    assert right > (0.75 if name in ("trades", "hires") else 0.8) * sum(
        question["expect"] == "answer" for question in questions
    )


def answers_of(decision):
    implant = decision.request.table.implant
    output = implant.schema.outputs[0]
    for query in decision.queries:
        address = sum(value.codes[0] << slot.field.shift for slot, value in query.items())
        yield in_words(output, output.extract(implant.lookup(address)))
