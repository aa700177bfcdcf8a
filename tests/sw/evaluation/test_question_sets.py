"""`olddog eval` on folders and on any schema. Models are scripted: this tests the harness."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from olddog.cli import main
from olddog.cli.models.eval import compile_table
from olddog.evaluation.methods.answering import Attempt, Lookup
from olddog.evaluation.question_sets import phrasings
from olddog.evaluation.question_sets.folder import read_folder
from olddog.evaluation.question_sets.generator import make_set
from olddog.evaluation.question_sets.run import SetExaminer
from olddog.evaluation.question_sets.simulated_reply import simulated_reply
from olddog.evaluation.question_sets.verdict import SetJudge
from olddog.evaluation.results_file import read_results
from olddog_implants.schema.terms import parse_terms
from tests.support.models.scripted_model import END, ScriptedModel

TUNING = Path(__file__).parents[3] / "benchmarks/questions/tuning"
POST = (
    "country,weight_kg,price\nItaly,0.1..2.0,4.90\nItaly,2.1..9.0,12.00\n"
    "Norway,0.1..2.0,7.50\nNorway,2.1..9.0,19.25\n"
)
ITALY, NORWAY = {"COUNTRY": "Italy", "weight_kg": 0.5}, {"country": "Norway", "weight_kg": "3"}
ANSWER = {"expect": "answer", "queries": [ITALY], "answers": ["4.90"]}
BOTH = {"expect": "answer", "queries": [ITALY, NORWAY], "answers": ["4.90", "19.25"]}
ASK = {"expect": "ask", "queries": [{"country": "Italy"}], "missing": ["Weight_kg"]}
DECLINE, NOTHING = {"expect": "decline"}, {"expect": "nothing"}
CALL = (
    '<tool_call>{"name": "lookup", "arguments": {"country": "%s", "weight_kg": "0.5"}}</tool_call>'
)
QUERY = "⟦country: %s; weight_kg: 0.5⟧ →"


def asking(labels, *turns):
    return {"table": "post", "turns": turns or ["500 g to Italy?"], **labels}


def write(folder, *questions, **table):
    (folder / "post.csv").write_text(POST)
    entry = {"file": "post.csv", "outputs": ["price"], "description": "A parcel's price.", **table}
    (folder / "tables.json").write_text(json.dumps({"post": entry}, indent=1))
    lines = (each if isinstance(each, str) else json.dumps(each) for each in questions)
    (folder / "questions.jsonl").write_text("\n".join(lines))
    return folder


def result_of(folder, method, model=None):
    questions = read_folder(folder, compile_table)
    return SetExaminer(model, questions, "post", method, 99).ask(questions.questions[0])


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setattr(
        "olddog.cli.models.eval.open_llm", lambda _: pytest.fail("a model is loaded")
    )


@pytest.mark.parametrize(
    ("question", "verdicts"),
    [
        (asking(ANSWER), ("right", None)),
        (asking(ANSWER, "500 g to Norway?"), ("wrong", None)),
        (asking(ANSWER, "500 g to Norway?", "And to Italy?"), ("right", None)),
        (asking(ANSWER, "What is the price of a parcel?"), ("held", "right")),
        (asking(ANSWER, "500 g to France?"), ("held", None)),
        (asking(ANSWER, "A parcel to Italy?"), ("wrong", None)),  # it lists another price too
        (asking(BOTH), ("held", None)),
        (asking(BOTH, "What is 500 g to Italy? And what is 3 kg to Norway?"), ("right", None)),
        (asking(ASK, "A parcel to Italy?"), ("fitted", None)),
        (asking(ASK, "A parcel to Norway?"), ("wrong", None)),
        (asking(ASK | {"missing": ["country"]}, "A parcel to Italy?"), ("wrong", None)),
        (asking(ASK), ("wrong", None)),
        (asking(DECLINE, "500 g to France?"), ("fitted", None)),
        (asking(DECLINE), ("wrong", None)),
        (asking(NOTHING, "Thanks!"), ("fitted", None)),
        (asking(NOTHING, "500 g to France?"), ("missed", None)),
        (asking(NOTHING), ("wrong", None)),
    ],
)
def test_each_verdict_occurs(tmp_path, question, verdicts):
    result = result_of(write(tmp_path, question), "recognisers")
    assert (result.verdict, result.second_verdict) == verdicts


@pytest.mark.parametrize(
    ("method", "labels", "tokens", "verdicts"),
    [
        ("named", ANSWER, [QUERY % "Italy"], ("right", None)),
        ("named", ANSWER, [QUERY % "Norway", " No: ", QUERY % "Italy"], ("wrong", None)),
        ("named", DECLINE, [QUERY % "France"], ("fitted", None)),
        ("evidence", ANSWER, [QUERY % "Italy"], ("right", None)),
        ("tool", ANSWER, [CALL % "Italy", "Done."], ("right", None)),
        ("tool", ANSWER, [CALL % "Norway", "It is 4.90."], ("wrong", None)),
        ("tool", ANSWER, ["Which country?", END, CALL % "Italy"], ("held", "right")),
        ("tool", ANSWER, ["Which country?", END, CALL % "Norway"], ("held", "wrong")),
        ("tool", ANSWER, [CALL % "not given", CALL % "Italy"], ("held", "right")),
        ("tool", DECLINE, [CALL % "France", "Sorry."], ("fitted", None)),
        ("retrieved", ANSWER, ["For 0.5 kg it is 4.9."], ("right", None)),
        ("retrieved", ANSWER, ["It is 4.90 or 12."], ("wrong", None)),
        ("retrieved", ANSWER, ["About 5.35."], ("wrong", None)),
        ("retrieved", ANSWER, ["I do not know."], ("held", None)),
        ("retrieved", ASK, ["What is the weight?"], ("fitted", None)),
        ("retrieved", NOTHING, ["How can I help?"], ("fitted", None)),
    ],
)
def test_the_peers_are_judged_by_the_same_rules(tmp_path, method, labels, tokens, verdicts):
    result = result_of(write(tmp_path, asking(labels)), method, ScriptedModel(*tokens))
    assert (result.verdict, result.second_verdict) == verdicts


def test_the_peers_see_converted_candidates_and_earlier_turns(tmp_path):
    model = ScriptedModel("It is 7.50.", END)
    folder = write(tmp_path, asking(ANSWER, "500 g to Norway?", "And to Italy?"))
    result_of(folder, "retrieved", model)
    *_, earlier, last = model.calls[-1][0]
    assert earlier.content == "It is 7.50."
    assert last.content.splitlines()[1:] == [
        "(Mentioned country: Italy; weight_kg: 0.5)",
        "Rows:",
        "country: Italy; weight_kg: 0.5 -> price: 4.90",
    ]


def test_a_list_beside_an_answer_for_other_inputs_is_wrong(tmp_path):
    questions = read_folder(write(tmp_path, asking(ASK)), compile_table)
    implant, judge = questions.tables["post"], SetJudge(questions.tables["post"])
    terms = (f"country: {country}; weight_kg: 1" for country in ("Italy", "Norway"))
    addresses = [parse_terms(implant.schema.inputs, each) for each in terms]
    lookups = tuple(Lookup(address, implant.lookup(address)) for address in addresses)
    (question,), attempt = (
        questions.questions,
        Attempt([], "", "", lookups, "listed", ("weight_kg",)),
    )
    assert judge.verdict(question, judge.read(question, attempt)) == "wrong"


def test_the_simulated_reply_gives_only_what_was_asked_for(tmp_path):
    questions = read_folder(write(tmp_path, asking(ANSWER), asking(BOTH)), compile_table)
    table, (one, both) = SetJudge(questions.tables["post"]).table, questions.questions
    assert simulated_reply(table, one, ["weight_kg"]) == "The weight is 0.5 kg."
    assert simulated_reply(table, both, ["country"]) == (
        "The country is Italy for the first and Norway for the second."
    )


def test_a_question_may_say_what_day_it_is(tmp_path):
    labels = {"expect": "answer", "answers": ["2"], "today": "2031-06-30"}
    write(tmp_path, asking(labels, "What is the price tomorrow?"))
    rows = "date,price\n2031-01-01..2031-06-30,1\n2031-07-01..2031-12-31,2\n"
    (tmp_path / "post.csv").write_text(rows)
    assert result_of(tmp_path, "recognisers").verdict == "right"


def test_options_declare_and_read(tmp_path):
    write(tmp_path, asking(ANSWER, "The price of 500 g?"), options=["--default", "country=Italy"])
    assert result_of(tmp_path, "recognisers").verdict == "right"


def test_a_run_is_halved_spread_resumed_and_plotted(tmp_path, capsys):
    write(tmp_path, *(asking(ANSWER, f"{grams}00 g to Italy?") for grams in range(1, 9)))
    results, plot = tmp_path / "results.jsonl", tmp_path / "plot.svg"
    command = ["eval", str(tmp_path), "--method", "recognisers", "--results", str(results)]
    for options, asked in (
        (["-n", "2"], "37"),
        (["--split", "tune"], "3715"),
        (["--split", "report", "-n", "1"], "37156"),
        (["--plot", str(plot)], "37156248"),
    ):
        capsys.readouterr()
        assert main([*command, *options]) == 0
        assert "".join(each.question[0] for each in read_results(results)) == asked
    report = capsys.readouterr().out
    assert "100% (68–100)" in report and "0.0% (0.0–32.4)" in report
    assert "recognisers alone (n = 8)" in "".join(ElementTree.parse(plot).getroot().itertext())
    assert main(["eval", "--no-run", "--results", str(results)]) == 0
    assert capsys.readouterr().out == report
    write(tmp_path, asking(ANSWER, "100 g to Italy?"), options=["--locale", "en_GB"])
    assert main(command) == 0 and len(read_results(results)) == 9


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("{oops", "not JSON at column 2"),
        ("[1]", "it is not an object"),
        (asking(ANSWER | {"table": "mail"}), "tables.json has no table 'mail'"),
        (asking({"expect": "maybe"}), '"expect" is answer, ask, decline or nothing'),
        (asking(ANSWER | {"turns": "Hello"}), '"turns" must be a list'),
        (asking(ANSWER | {"queries": [{"land": "Italy"}]}), "post has no input 'land'"),
        (asking(ANSWER | {"answers": ["free"]}), "the answer 'free' is no value of price"),
        (asking(ANSWER | {"answers": []}), '"answers" are given if'),
        (asking(ANSWER | {"today": "Monday"}), '"today" is a date'),
        (asking(ASK | {"missing": []}), '"missing" must name an input'),
    ],
)
def test_a_wrong_question_is_named_by_its_line(tmp_path, capsys, question, message):
    assert main(["eval", str(write(tmp_path, asking(ANSWER), "", question))]) == 2
    assert f"questions.jsonl, line 3: {message}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"options": ["-o", "post.implant"]}, "unrecognized arguments: -o"),
        ({"options": ["--write-manifest", "post.toml"]}, "unrecognized arguments"),
        ({"options": ["--default", "country=France"]}, "France"),
        ({"outputs": ["cost"]}, "cost"),
        ({"file": None}, '"file" is missing'),
    ],
)
def test_a_wrong_table_is_named_by_its_line(tmp_path, capsys, table, message):
    assert main(["eval", str(write(tmp_path, asking(ANSWER), **table))]) == 2
    error = capsys.readouterr().err
    assert "tables.json, line 2, table 'post'" in error and message in error


def test_a_label_that_the_table_contradicts_is_pointed_out(tmp_path, capsys):
    write(tmp_path, asking(ANSWER | {"answers": ["7.50"]}))
    assert main(["eval", str(tmp_path), "--method", "recognisers"]) == 0
    assert "line 1: for its query the table gives 4.90" in capsys.readouterr().err


def test_questions_are_made_for_every_kind_of_field():
    kinds = set()
    for implant in read_folder(TUNING / "services", compile_table).tables.values():
        tune, report = (make_set(implant, split, 40).questions for split in ("tune", "report"))
        assert report[:15] == make_set(implant, "report", 15).questions
        assert len({each.turns for each in tune + report}) == 80
        assert all(len(q.answers) == len(q.queries) for q in report if q.expect == "answer")
        kinds |= {each.kind for each in report}
    assert len(kinds) == 10


def test_the_two_halves_share_no_phrasing():
    for forms in (each for each in vars(phrasings).values() if isinstance(each, tuple)):
        assert not set(forms[::2]) & set(forms[1::2])


def test_any_implant_is_reported_like_a_folder(capsys):
    assert main(["eval", "calendar", "--method", "recognisers", "-n", "12"]) == 0
    assert "right after at most one follow-up" in capsys.readouterr().out
