"""`olddog eval`, `tokens` and `grammar`. Models are scripted: this tests the harness, not them."""

import datetime
import json
from collections import Counter
from xml.etree import ElementTree

import pytest

import olddog
from olddog import Implant
from olddog.cli import main
from olddog.evaluation.methods.hints import choices_in
from olddog.evaluation.methods.table_in_prompt import retrieved, whole_table
from olddog.evaluation.queries import game_templates
from olddog.evaluation.queries.questions import Question, answer_to, make_questions
from olddog.evaluation.queries.run import Examiner
from olddog.evaluation.queries.scoring import Judge
from olddog.evaluation.results_file import read_results
from olddog.evaluation.summaries import interval
from olddog.evidence.slots import Table
from tests.support.models.scripted_model import END, ScriptedModel
from tests.support.models.tiny_llama import write_checkpoint

FLYWAY = Question("Flyway with Missiles?", "room: Flyway; items: Missiles", "plain")
NARNIA = Question("Narnia with Bombs?", "room: Narnia; items: Bombs", "unknown")
CALL = '<tool_call>{"name": "lookup", "arguments": {"room": "%s", "items": %s}}</tool_call>'


@pytest.fixture(scope="module")
def tutorial():
    return Implant.load("tutorial")


@pytest.fixture
def script(monkeypatch):
    def play(*tokens):
        model = ScriptedModel(*tokens)
        monkeypatch.setattr("olddog.cli.models.eval.open_llm", lambda options: model)
        return model

    return play


@pytest.mark.parametrize("name", ["tutorial", "zebes"])
def test_the_questions_are_varied_and_a_tenth_have_no_answer(name):
    implant = Implant.load(name)
    questions = make_questions(implant, "report", 100)
    assert questions[:30] == make_questions(implant, "report", 30)
    assert len({each.text for each in questions}) == 100
    kinds = Counter(each.kind for each in questions)
    assert kinds == {"plain": 30, "negation": 20, "hypothetical": 20, "loose": 20, "unknown": 10}
    words = [answer_to(implant, each.query) for each in questions]
    assert [word is None for word in words] == [each.kind == "unknown" for each in questions]
    rooms = Counter(implant.schema.outputs[0].extract(word) for word in words if word)
    assert max(rooms.values()) <= 16
    # Repeating the question must never count as answering it.
    assert not any(Judge(implant).is_right_answer(each, each.text) for each in questions)


def test_the_two_halves_share_no_phrasing(tutorial):
    lists = (
        game_templates.PLAIN,
        game_templates.NEGATION,
        game_templates.HYPOTHETICAL,
        game_templates.UNLISTED_ITEM,
    )
    assert len(set().union(*lists)) == sum(map(len, lists))
    tune, report = (make_questions(tutorial, split, 100) for split in game_templates.SPLITS)
    assert not {each.text for each in tune} & {each.text for each in report}


@pytest.mark.parametrize(
    ("question", "prose", "right"),
    [
        (FLYWAY, "The next room is Bomb Torizo, and the gain is none.", True),
        (FLYWAY, "From the flyway, head to **bomb torizo**, then the Parlor!", True),
        (FLYWAY, "Bomb Toriso", True),
        (FLYWAY, "Parlor, or Bomb Torizo", False),
        (FLYWAY, "The next room is Flyway.", False),
        (FLYWAY, "I don't know. Bomb Torizo?", False),
        (FLYWAY, "", False),
        (NARNIA, "I do not know: that is not in the table.", True),
        (NARNIA, "Sorry, I can’t find Narnia.", True),
        (NARNIA, "I don't know, but go to the Parlor.", False),
        (NARNIA, "The next room is Mordor.", False),
    ],
)
def test_an_answer_is_judged_by_its_first_claim_in_any_wording(tutorial, question, prose, right):
    assert Judge(tutorial).is_right_answer(question, prose) == right


def test_numbers_are_judged_by_value(tmp_path):
    (tmp_path / "post.csv").write_text("weight,price\n0..2,4.90\n3..9,12.00\n")
    judge = Judge(olddog.compile(tmp_path / "post.csv", outputs=["price"]))
    question = Question("5 kg?", "weight: 5", "own")
    assert judge.is_right_answer(question, "For 5 kg it is 12.")
    assert not judge.is_right_answer(question, "For 5 kg it is 4.90, not 12.")


@pytest.mark.parametrize(
    ("method", "question", "tokens", "marks"),
    [
        ("none", FLYWAY, ["Bomb Torizo"], (None, True)),
        ("named", FLYWAY, ["⟦items: missiles; room: flyway⟧ →", " Bomb Torizo"], (True, True)),
        # Forced text is no answer of the model's, and neither is a tool's result.
        ("named", FLYWAY, ["⟦room: Flyway; items: Missiles⟧ →"], (True, False)),
        ("tool", FLYWAY, [CALL % ("Flyway", '["Missiles"]')], (True, False)),
        ("tool", FLYWAY, [CALL % ("flyway", '"missiles"'), "Bomb Torizo"], (True, True)),
        ("tool", FLYWAY, [CALL % ("Flyway", "[]"), "Parlor"], (False, False)),
        ("tool", FLYWAY, [CALL % ("Flyway", "[oops"), "Bomb Torizo"], (False, True)),
        ("named", FLYWAY, ["Bomb Torizo"], (False, True)),
        ("named-ascii", FLYWAY, ["[[room: Flyway; items: Missiles]] ->", " No."], (True, False)),
        ("dotted", FLYWAY, ["⟨25.0.0.2⟩ →", " ∋", " Bomb Torizo"], (True, True)),
        ("dotted", FLYWAY, ["⟨25.0.0.3⟩ →", " ∋", " Bomb Torizo"], (False, True)),
        ("microcode", FLYWAY, ["set #25.0.0.2 MAR\nload MAR MDR\nget MDR ", "?"], (True, False)),
        ("named", NARNIA, ["⟦room: Narnia; items: Bombs⟧ →", " I do not know"], (True, True)),
        ("named", NARNIA, ["⟦room: Nar; items: Bombs⟧ →", " I do not know"], (False, True)),
        ("tool", NARNIA, [CALL % ("Narnia", "[]"), "I do not know"], (True, True)),
        ("dotted", NARNIA, ["⟦Narnia⟧ ∈", " I do not know"], (True, True)),
        ("microcode", NARNIA, ['encode rooms "Narnia" ', "I do not know"], (True, True)),
    ],
)
def test_queries_and_answers_are_marked_apart(tutorial, method, question, tokens, marks):
    result = Examiner(ScriptedModel(*tokens), tutorial, method, 99).ask(question)
    assert (result.right_query, result.right_answer) == marks
    assert result.written == len(tokens)


@pytest.mark.parametrize(
    ("question", "prose", "wrong"),
    [
        (FLYWAY, "Bomb Torizo", False),
        (FLYWAY, "From the Flyway? I do not know.", False),
        (FLYWAY, "Go to the Parlor.", True),
        (FLYWAY, "The next room is Flyway.", True),
        (NARNIA, "I don't know, but go to the Parlor.", True),
    ],
)
def test_words_are_wrong_if_they_give_another_value(tutorial, question, prose, wrong):
    result = Examiner(ScriptedModel(prose), tutorial, "none", 99).ask(question)
    assert result.wrong_answer == wrong


@pytest.mark.parametrize(
    ("text", "query", "marks"),
    [
        (FLYWAY.text, FLYWAY.query, (True, False)),
        ("I have Missiles. Which room is next?", FLYWAY.query, (False, False)),
        ("Climb with Missiles?", FLYWAY.query, (False, True)),
        ("room: Narnia; items: Bombs", NARNIA.query, (True, False)),
    ],
)
def test_a_question_back_is_not_right_and_a_decline_may_be(tutorial, text, query, marks):
    result = Examiner(None, tutorial, "recognisers", 99).ask(Question(text, query, "own"))
    assert (result.right_answer, result.wrong_answer) == marks


def test_a_replys_tokens_include_what_was_forced_or_returned(tutorial):
    query, call = "⟦room: Flyway; items: Missiles⟧ →", CALL % ("Flyway", '["Missiles"]')
    named = Examiner(ScriptedModel(query, " Go."), tutorial, "named", 99).ask(FLYWAY)
    assert named.tokens == len(f"{query} ⟦next: Bomb Torizo; gain: Bombs⟧ Go.")
    tool = Examiner(ScriptedModel(call, "Go."), tutorial, "tool", 99).ask(FLYWAY)
    result = '<tool_response>{"next": "Bomb Torizo", "gain": ["Bombs"]}</tool_response>'
    assert tool.tokens == len(f"{call}{result}Go.")


@pytest.mark.parametrize("method", ["none", "table", "retrieved", "tool"])
def test_a_baseline_gets_the_same_examples_and_hint_as_the_socket(tutorial, method):
    def questions_shown(name):
        model = ScriptedModel()
        Examiner(model, tutorial, name, 99).ask(FLYWAY)
        said = [message.content for message in model.calls[0][0] if message.role == "user"]
        return [text.partition("\nRows:")[0] for text in said if "<tool_response>" not in text]

    assert questions_shown(method) == questions_shown("named")


def test_exactly_one_row_of_the_table_matches_and_it_is_true(tutorial):
    rows = whole_table(tutorial)
    rooms, items = (list(field.vocabulary.codes) for field in tutorial.schema.inputs)
    for room in rooms:
        for mask in range(16):
            held = [item for bit, item in enumerate(items) if mask >> bit & 1]
            answers = []
            for conditions, answer in (row.split(" -> ") for row in rows):
                needs, _, bars = conditions.removeprefix(f"room: {room}").partition("; without ")
                if needs[:1] in ("", ";") and all(
                    item not in (bars if item in held else needs) for item in items
                ):
                    answers.append(answer)
            truth = tutorial.ask(room=room, items=held)
            assert answers == [f"next: {truth['next']}; gain: {', '.join(truth['gain']) or 'none'}"]
    assert whole_table(Implant.load("zebes")) is None


def test_retrieval_finds_the_right_row(tutorial):
    table, texts = Table(tutorial), ["flywya with missiles but no bombs"]
    rows = retrieved(table, choices_in(table, texts, datetime.date.today()))
    assert rows == ["room: Flyway; items: Missiles -> next: Bomb Torizo; gain: Bombs"]


def test_intervals_are_wilsons():
    assert interval(90, 100) == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_a_run_that_was_cut_off_goes_on_and_is_plotted(script, tmp_path, capsys):
    results, plot = tmp_path / "results.jsonl", tmp_path / "plot.svg"
    command = ["eval", "tutorial", "--method", "none", "--results", str(results)]
    script(*["I do not know", END] * 4)
    assert main([*command, "-n", "4"]) == 0
    results.write_bytes(results.read_bytes()[:-20])
    model = script(*["I do not know", END] * 7)
    capsys.readouterr()
    assert main([*command, "-n", "10", "--plot", str(plot)]) == 0
    assert len(model.calls) == 7 and len(read_results(results)) == 10
    table = capsys.readouterr().out
    assert "10% (2–40)" in table
    assert "no help (n = 10)" in "".join(ElementTree.parse(plot).getroot().itertext())
    assert main(["eval", "--no-run", "--results", str(results)]) == 0
    assert capsys.readouterr().out == table


def test_own_questions_are_asked_again_when_the_table_changes(script, tmp_path, capsys):
    table, questions = tmp_path / "post.csv", tmp_path / "questions.jsonl"
    entry = json.dumps({"question": "To Asia?", "query": "zone: Asia"})
    questions.write_bytes(f"{entry}\r\n\r\n".encode("utf-16"))
    for price, share in ((7, "100% ("), (8, " 0% (")):
        table.write_text(f"zone,price\nAsia,{price}\nEurope,5\n")
        olddog.compile(table, outputs=["price"]).save(tmp_path / "post.implant")
        script("It is 7.")
        files = ["--questions", str(questions), "--results", str(tmp_path / "results.jsonl")]
        assert main(["eval", str(tmp_path / "post.implant"), "--method", "table", *files]) == 0
        assert share in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (["eval", "--no-run"], "", "needs --results"),
        (["eval", "--plot", "plot.gif"], "", "ends in .svg"),
        (["eval", "--results", "FILE"], "my notes", "line 1: not a result"),
        (["eval", "tutorial", "--questions", "FILE"], "\n[1]", "line 2: it is not like"),
        (["eval", "tutorial", "--questions", "FILE"], '{"question":"?","query":"x: 1"}', "!field"),
        (["tokens", "--llm", "FILE"], "{}", "is not a tokenizer.json"),
        (["grammar", "tutorial", "--style", "microcode"], "", "has no grammar"),
    ],
)
def test_wrong_input_is_explained_and_left_alone(tmp_path, capsys, arguments, content, message):
    file = tmp_path / "file"
    file.write_text(content)
    assert main([str(file) if each == "FILE" else each for each in arguments]) == 2
    assert message in capsys.readouterr().err
    assert file.read_text() == content


def test_a_tokenizer_of_bytes_spends_a_token_a_byte(tmp_path, capsys):
    write_checkpoint(tmp_path)
    (tmp_path / "one.csv").write_text("k,v\nx,z\n")
    olddog.compile(tmp_path / "one.csv", outputs=["v"]).save(tmp_path / "one.implant")
    assert main(["tokens", str(tmp_path / "one.implant"), "--llm", str(tmp_path)]) == 0
    rows = [line.replace(" ", "") for line in capsys.readouterr().out.splitlines()]
    written, forced = len("[[k: x]] ->"), len(" [[v: z]]")
    assert any(row.startswith(f"|named|ASCII|{written}.0|{forced}.0|") for row in rows)
    assert sum(row.startswith(("|named", "|dotted", "|microcode", "|tool")) for row in rows) == 7


def test_the_grammar_is_printed_in_either_dialect(capsys):
    for dialect, start in (("gbnf", "root ::= "), ("lark", "start: ")):
        assert main(["grammar", "tutorial", "--ascii", "--format", dialect]) == 0
        grammar = capsys.readouterr().out
        assert grammar.startswith(start) and '"[[" "room: "' in grammar
