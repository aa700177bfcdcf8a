"""Agent files, goals and recall. Language models are scripted, but in the slow tests."""

import re
import tomllib
from pathlib import Path

import pytest

from olddog import Implant, OlddogError, demos
from olddog.agent import Agent, Store
from olddog.agent.goals.config import read_agent_file
from olddog.agent.goals.recall import OnnxEmbedder, nearest, read_notes
from olddog.cli import main
from olddog_implants.schema.terms import parse_terms, spell_terms
from tests.support import ROOT, olddog
from tests.support.agents import ScriptedByRule

EXAMPLE = ROOT / "examples" / "agent" / "guide.toml"
FILE = """
name = "Tess"
mission = "You count."
team = ["Al", "Bo"]
episode = "{goal}: {total} in {step}"
[capabilities]
callables = { add = "tools.py:add" }
[memory]
total = 0
[stages.pick]
prompt = "{goal}. Pick. {episodes}"
expect = "number"
store = "n"
call = "add"
next = "judge"
[stages.judge]
prompt = "Is {total} enough?"
expect = ["yes", "no"]
store = "verdict"
episode = "Step {step}: {feedback}"
next = { yes = "done", no = "pick" }
"""
TOOLS = """
from olddog.agent import Rejected

def add(action):
    action.memory["total"] = int(action.memory["total"]) + int(action.output)
    action.socket.write_live(5, action.memory["total"])
    if action.output == "13":
        raise Rejected("Unlucky.", ["2", "3"])
    return f"added {action.output}, {1 / int(action.output):.0%}"
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "tools.py").write_text(TOOLS)
    (tmp_path / "a.toml").write_text(FILE)
    return tmp_path / "a.toml"


def counter(enough, pick="2"):
    def rule(said):
        if total := re.match(r"Is (\d+)", said):
            return "Yes." if int(total[1]) >= enough else "no"
        return pick if "Pick" in said else "3"

    return ScriptedByRule(rule)


def pursued(file, model, store=None, text="Count", **budgets):
    with Agent(file, store or Store(), model) as agent:
        goal = agent.goal(text)
        return goal, list(goal.pursue(**budgets))


def test_a_goal_runs_through_its_stages_into_episodes(file):
    goal, attempts = pursued(file, model := counter(4), text="Count {total}")
    assert [each.stage for each in attempts] == ["pick", "judge"] * 2
    assert (goal.outcome, goal.episode) == ("done", "Count {total}: 4 in 2")
    assert [message.content for message in model.calls[2]] == [
        "You are Tess. You count. Your team: Al, Bo.",
        "Count {total}. Pick. Step 1: added 2, 50%",
    ]


def test_editing_the_file_changes_the_behaviour(file):
    file.write_text(FILE.replace('yes = "done", no = "pick"', 'yes = "done", no = "failed"'))
    assert pursued(file, counter(4))[0].outcome == "failed"


def test_the_prompt_does_not_grow_with_the_steps(file):
    goal, _ = pursued(file, model := counter(10**6), steps=90)
    lengths = [len(call[-1].content) for call in model.calls[::2]]
    assert (goal.outcome, goal.progress.steps, lengths[15]) == ("steps", 90, max(lengths))


def test_a_goal_stops_at_each_budget_and_resumes(file):
    store = Store()
    goal, _ = pursued(file, counter(10), store, tokens=3)
    assert (goal.outcome, goal.progress.tokens, goal.progress.stage) == ("tokens", 3, "judge")
    goal, _ = pursued(file, counter(10), store, steps=3)
    assert (goal.outcome, goal.progress.memory["total"]) == ("steps", "6")
    goal, attempts = pursued(file, counter(10), store)
    assert (goal.episode, len(attempts), goal.progress.live) == ("Count: 10 in 5", 4, [(5, 10)])
    assert len(pursued(file, counter(10), store)[1]) == 10, "a finished goal starts afresh"


def test_a_rejected_output_leaves_no_trace_and_is_sampled_again(file):
    goal, attempts = pursued(file, model := counter(1, pick="13"))
    assert [each.rejected for each in attempts] == ["Unlucky.", "Unlucky.", None, None]
    assert (goal.progress.memory["total"], goal.progress.live) == ("3", [(5, 3)])
    assert [message.content for message in model.calls[2][-2:]] == ["13", "Unlucky."]
    assert model.calls[1] == model.calls[0]
    assert model.grammars[1:3] == ['start: " "? ("2" | "3")'] * 2


@pytest.mark.parametrize("reply", ["many", "1 " * 200], ids=["no number", "cut short"])
def test_tries_are_limited(file, reply):
    goal, attempts = pursued(file, ScriptedByRule(lambda _: reply))
    assert (goal.outcome, len(attempts), goal.progress.stage) == ("tries", 3, "pick")


def test_a_failing_callable_is_explained_and_the_goal_is_kept(file):
    with pytest.raises(OlddogError, match=r"stages.pick: the callable add failed: ZeroDivision"):
        pursued(file, counter(1, pick="0"), store := Store())
    assert pursued(file, counter(1), store)[0].episode == "Count: 2 in 1"


def test_two_runs_cannot_both_advance_a_goal(file):
    with Agent(file, Store(), counter(4)) as agent:
        first, second = agent.goal("Count"), agent.goal("Count")
        next(first.pursue())
        with pytest.raises(OlddogError, match="another process"):
            next(second.pursue())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name = "Tess"', "name = Tess", "not valid TOML"),
        ('name = "Tess"', "", "'name' is missing"),
        ('"Tess"', '" "', "name: it is blank"),
        ("mission", "mision", "did you mean 'mission'"),
        ("Is {total}", "Is {totl}", "stages.judge.prompt: 'totl' .*did you mean 'total'"),
        ("Is {total}", "Is {total.real}", "only a name"),
        ("Is {total}", "Is {total", "brace"),
        ("Is {total}", "Is {notes}", "needs a folder"),
        ('next = "judge"', 'next = "jugde"', "stages.pick.next: .*did you mean 'judge'"),
        ('next = "judge"', 'next = "done"', "no `next` leads .* to 'judge'"),
        ('next = "judge"', "next = 3", "stages.pick.next: .* must be text in quotes or a table"),
        ('yes = "done"', 'yes = "pick"', "to 'done'"),
        (', no = "pick"', "", "no case for 'no'"),
        ('"number"', '"nubmer"', "did you mean 'number'"),
        ('"number"', '{ pattern = "(" }', "stages.pick.expect.pattern"),
        ('"number"', '"answer"', "implants is empty"),
        ('store = "n"', 'store = "goal"', "'goal' is taken"),
        ('call = "add"', 'call = "sub"', "not among the callables"),
        ('episode = "Step {step}: {feedback}"', "", "no stage ends a step"),
        ("[memory]", "[budget]\nsteps = 0\n[memory]", "budget.steps: it must be at least 1"),
        ("[memory]", 'notes = "absent"\n[memory]', "is not a folder"),
        ("[memory]", 'implants = ["absent"]\n[memory]', "capabilities.implants: absent is neither"),
        ("[memory]", "live = { x = 1 }\n[memory]", "capabilities.live.x"),
        ("tools.py:add", "tools.py:sub", "has no function 'sub'"),
        ("tools.py:add", "absent.py:add", "cannot load absent.py"),
    ],
)
def test_a_wrong_file_is_explained(file, capsys, old, new, message):
    assert old in FILE
    file.write_text(FILE.replace(old, new))
    assert main(["agent", str(file), "--check"]) == 2
    # What fails only once implants and code are loaded has no line.
    line = "" if re.search(r"\.py:|implants =|live =", new) else r":\d+"
    assert re.fullmatch(rf"olddog: .*a\.toml{line}: .*{message}.*\n", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [('name = "Tess"', "name = Tess", 2), ("mission", "mision", 3), ("Is {total}", "{totl}", 17)],
)
def test_a_mistake_is_given_its_line(file, old, new, line):
    file.write_text(FILE.replace(old, new))
    with pytest.raises(OlddogError, match=rf"a\.toml:{line}: "):
        read_agent_file(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_and_notes_read_alike_however_they_were_saved(file, encoding):
    file.write_text(FILE.replace("Tess", "Zoë"), encoding=encoding, newline="\r\n")
    assert read_agent_file(file).name == "Zoë"
    (notes := file.parent / "notes").mkdir()
    (notes / "a.txt").write_text("Café\nau lait\n \nTea\n", encoding=encoding, newline="\r\n")
    (notes / ".hidden").write_text("no")
    assert read_notes(notes, 600) == ["Café au lait", "Tea"]


def test_the_command_exits_0_only_for_a_goal_that_is_done(file, monkeypatch, capsys):
    monkeypatch.setattr("olddog.cli.options.model.open_model", lambda *_, **__: counter(4))
    assert main(["agent", str(file), "--goal", "Count", "--steps", "1"]) == 1
    assert main(["agent", str(file), "--goal", "Count"]) == 0
    assert capsys.readouterr().out.count("episode 1:") == 1
    assert file.with_suffix(".sqlite").exists()


def test_the_real_embedder_recalls_by_meaning_and_embeds_each_text_once(monkeypatch):
    store, embedder = Store(), OnnxEmbedder()
    notes = read_notes(EXAMPLE.parent / "notes", 600)
    assert nearest(store, embedder, "When do we eat?", notes, 1)[0].startswith("Dinner")
    embedded, embed = [], embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda text: embedded.append(text) or embed(text))
    assert "lamp" in nearest(store, embedder, "My torch is dim. " * 500, notes, 1)[0]
    assert len(embedded) == 1


def test_an_earlier_goals_episode_is_recalled(file):
    file.write_text(FILE.replace("Pick. {episodes}", "Pick. {recalled}") + "[budget]\nrecalled = 1")
    store = Store()
    for text in "Count the sheep", "Tally the invoices":
        pursued(file, counter(1), store, text)
    pursued(file, model := counter(1), store, "How many lambs?")
    assert model.calls[0][-1].content == "How many lambs?. Pick. Count the sheep: 2 in 1"


def test_the_playthroughs_examples_are_true():
    zebes = Implant.load("zebes")
    text = Path(demos.__file__).with_name("playthrough.toml").read_text(encoding="utf-8")
    for _, reply in tomllib.loads(text)["stages"]["play"]["examples"]:
        _, state, advice = re.findall("⟦(.*?)⟧", reply)
        word = zebes.lookup(parse_terms(zebes.schema.inputs, state))
        assert spell_terms(zebes.schema.outputs, word) == advice


class ScriptedPlayer:
    """Asks, and then plays the advice as `slip` rewrites it. A second try is right."""

    name = "scripted"

    def __init__(self, slip=str):
        self._slip = slip

    def room(self, messages):
        return 1_000_000

    def write(self, messages, written, grammar):
        forced = re.findall("→ ⟦(.*?)⟧", written.decode())
        if len(forced) < 2:
            yield [" →", "⟦state⟧ →"][not forced].encode()
        else:
            yield f" I play {forced[1] if grammar else self._slip(forced[1])}".encode()


def play(monkeypatch, capsys, model, *arguments):
    monkeypatch.setattr("olddog.cli.options.model.open_model", lambda *_, **__: model)
    status = main(["demo", "playthrough", "--device", "model", *arguments])
    return status, capsys.readouterr().out


def test_a_scripted_player_wins_by_the_rules_in_the_optimum(monkeypatch, capsys):
    status, shown = play(monkeypatch, capsys, ScriptedPlayer(), "--steps", "300")
    assert status == 0
    assert re.search(r"\nwon: steps: 228, .* rejected: 0\n.*228 of the 228 .* in 228\n$", shown)


@pytest.mark.parametrize(
    "slip",
    [
        lambda advice: re.sub("gain.*", "gain: Screw Attack", advice),
        lambda _: "next: Kraid Room",
        lambda _: "next: won",
        lambda _: "nothing",
    ],
)
def test_the_rules_reject_an_illegal_move(monkeypatch, capsys, slip):
    status, shown = play(monkeypatch, capsys, ScriptedPlayer(slip))
    assert (status, shown.count("rejected: The rules"), "steps: 20," in shown) == (0, 20, True)


def test_the_playthrough_fails_if_the_model_does_not_ask(monkeypatch, capsys):
    move = "I play next: Parlor and Alcatraz"
    for reply in move, f"⟦room: Climb⟧ → ⟦room: Climb⟧ → {move}":
        model = ScriptedByRule(lambda _, reply=reply: reply)
        assert play(monkeypatch, capsys, model, "--steps", "1")[0] == 1


def test_a_lookup_that_a_later_try_repeats_counts_once(monkeypatch, capsys):
    model = ScriptedByRule(lambda _: "⟦state⟧ → I play next: Parlor and Alcatraz")
    _, shown = play(monkeypatch, capsys, model, "--steps", "1")
    assert (shown.count("rejected: Look it up first."), "steps: 0," in shown) == (3, True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dog", "playthrough"])
def test_a_demo_on_the_real_model(name):
    result = olddog("demo", name, "--threads", 1)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
def test_the_example_on_the_real_model(tmp_path):
    options = "--goal", "Fetch the Bombs", "--store", tmp_path / "s", "--threads", 1
    result = olddog("agent", EXAMPLE, *options)
    assert result.returncode == 0, result.stdout + result.stderr
