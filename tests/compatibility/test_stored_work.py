"""The stores, agent files and texts that d3380a3 wrote or read open whole, and work goes on."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

import olddog
from olddog.agent import Agent, BackBurner, Store, TaskChat
from olddog.training import IGNORED, encode_reply
from tests.compatibility.support import (
    ANSWER,
    QUERY,
    QUESTION,
    STORED,
    Scripted,
    advice,
    command,
    output,
    write_embedder,
)

TASKS = [
    (1, "rest", "room is Climb", "waiting"),
    (2, "wave", "room is Construction Zone", "done"),
    (3, "cheer", "gain has Missiles", "due"),
    (4, "shout", "room is Parlor", "cancelled"),
    (5, "hurry", "room is Flyway", "expired"),
    (6, "never", "room is Climb and next is Flyway", "dropped"),
    (7, "count", "@7 > 100 or items has Bombs, Charge Beam", "waiting"),
]
PAUSED = "Reach the windy Flyway"


def test_the_stored_files_are_those_that_the_release_wrote():
    for line in (STORED / "SHA256SUMS").read_text().splitlines():
        digest, name = line.split()
        assert hashlib.sha256((STORED / name).read_bytes()).hexdigest() == digest, name


@pytest.fixture
def socket():
    with olddog.Socket("tutorial") as socket:
        yield socket


@pytest.fixture
def burner(socket):
    with Store("agent/tasks.sqlite") as store, BackBurner(socket, store) as burner:
        yield burner


def test_tasks_in_every_state(burner):
    tasks = burner.tasks()
    assert [(task.id, task.text, task.condition, task.status) for task in tasks] == TASKS
    assert [task.id for task in tasks if task.expires] == [1, 5]
    assert datetime.fromtimestamp(tasks[0].expires, UTC).year == 2126
    assert [task.id for task in tasks if task.reason] == [6]


def test_another_conversation_in_the_same_store(socket):
    with (
        Store("agent/tasks.sqlite") as store,
        BackBurner(socket, store, conversation="other") as other,
    ):
        assert [(task.id, task.text) for task in other.tasks()] == [(8, "dig")]
        assert len(other.history.entries()) == 1


def test_history(burner):
    entries = burner.history.entries()
    assert len(entries) == 12
    assert entries[0].text == f"{QUERY} {ANSWER} Go there."
    assert [span.text for span in entries[0].spans if span.forced] == [f" {ANSWER}"]
    assert entries[3].text == "Waved. Grüß dich!"


def test_stored_tasks_go_on(socket, burner):
    model = Scripted("Rested.", "Cheered.", "Counted.")
    socket.write_live(0, "90.0.0.0")
    socket.write_live(7, 101)
    assert [task.id for task in burner.due()] == [1, 3, 7]
    turns = TaskChat(burner, model).resume()
    assert [turn.text for turn in turns] == ["Rested.", "Cheered.", "Counted."]
    assert any(QUESTION in content for _, content in model.prompts[0])
    assert burner.defer("new", "room is Parlor").id > 8


def test_a_paused_goal_goes_on_with_its_memory_live_words_and_episodes():
    model = Scripted(advice("Climb"), advice("Parlor"), "3", "Signed, Fido")
    with Store("agent/guide.sqlite") as store, Agent("agent/guide.toml", store, model) as agent:
        goal = agent.goal(PAUSED)
        assert (list(goal.pursue(steps=1)), goal.outcome) == ([], "steps")
        assert (list(goal.pursue(tokens=10)), goal.outcome) == ([], "tokens")
        refused, walked, counted, signed = goal.pursue()
    assert "Pace: slow. Trail: Climb > Parlor. So far: Step 1: Climb" in model.prompts[0][-1][1]
    assert (refused.stage, refused.rejected) == ("advance", "That is another room's advice.")
    assert (walked.feedback, walked.episode) == ("arrived", "Step 2: Climb > Parlor > Flyway")
    assert [span.text for span in walked.spans if span.forced] == [" ⟦next: Flyway; gain: none⟧"]
    assert (counted.stage, signed.episode) == ("report", "Fido counted 3")
    assert goal.outcome == "done"
    assert goal.episode == f"{PAUSED}: arrived after 3 steps, by Climb > Parlor > Flyway"


def test_the_command_takes_up_the_goal_in_the_store_beside_the_file(engine):
    assert command("agent", "agent/guide.toml", "--check").status == 0
    engine.texts += [advice("Parlor"), "", "3", "Signed, Fido"]
    shown = output("agent", "agent/guide.toml", "--goal", PAUSED, "--llm", engine.url)
    assert "arrived after 3 steps, by Climb > Parlor > Flyway" in shown


def test_a_new_goal_recalls_a_finished_one_and_the_notes(engine):
    pytest.importorskip("onnxruntime")
    write_embedder(Path("embedder"))
    Path("agent/guide.sqlite").rename("moved.sqlite")
    engine.texts.append("never")
    options = ["--store", "moved.sqlite", "--embedder", "embedder", "--llm", engine.url]
    options += ["--steps", 2, "--tokens", 50, "--device", "model"]
    goal = "Find the Parlor after the Flyway"
    assert command("agent", "agent/guide.toml", "--goal", goal, *options).status == 1
    [request] = engine.requests
    *_, example, reply, prompt = (message["content"] for message in request["messages"])
    assert (example, reply) == ("Is the floor wet?", "slow")
    assert prompt == (
        f"Fido with Rex. You guide a caver. Goal: {goal}. Note: The Flyway is windy. "
        "Earlier: Find the Parlor: arrived after 2 steps, by Climb > Parlor"
    )


def test_results_are_reported():
    report = output("eval", "--no-run", "--results", "texts/results.jsonl")
    assert "rates" in report
    assert "50%" in report  # one of the two replies is right


def test_only_the_questions_that_the_results_lack_are_asked(engine):
    results, query = Path("texts/results.jsonl"), "region: UK; weight: 3; shipped: 2025-06-01"
    before = results.read_text().splitlines()
    with Path("texts/questions.jsonl").open("a") as file:
        print(json.dumps({"question": "And 3 kg to the UK?", "query": query}), file=file)
    engine.texts += [f"⟦{query}⟧ →", " The tier is parcel."]
    files = ["--questions", "texts/questions.jsonl", "--results", results]
    report = output("eval", "tables/rates.implant", "--method=named", "--llm", engine.url, *files)
    *old, new = map(json.loads, results.read_text().splitlines())
    assert old == list(map(json.loads, before))
    assert new.keys() >= old[0].keys()
    assert (new["query"], new["right_query"], new["right_answer"]) == (query, True, True)
    assert "67%" in report


def test_transcripts_keep_their_forced_spans():
    forced = []
    for line in Path("texts/chats.jsonl").read_text("utf-8").splitlines():
        ids, labels = encode_reply(json.loads(line)["messages"][1], lambda text: map(ord, text))
        forced += ["".join(chr(i) for i, tag in zip(ids, labels, strict=True) if tag == IGNORED)]
    assert forced == [f" ⟦product: {a * b}⟧" for a, b in [(12, 0), (6, 7), (4, 2)]]


def test_a_played_text_is_still_its_own_output():
    played = output("run", "-i", "tutorial", "--live", "0=121.0.0.0", "texts/played.txt")
    assert played == Path("texts/played.txt").read_text("utf-8")
