import json
from dataclasses import replace
from pathlib import Path

import pytest

import olddog
from olddog.cli import main

RATES = "country,weight,price\nDE,<5,4.99\nDE,*,9.99\nFR,<=10,7.50\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """In a folder with rates.csv and rates.implant. Gives the status, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    Path("rates.csv").write_text(RATES)
    olddog.compile("rates.csv", outputs=["price"]).save("rates.implant")
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def test_inspect(run):
    status, text, _ = run("inspect", "rates.implant", "--json", "--path", "country: FR; weight: 3")
    facts = json.loads(text)
    assert (status, facts["facts"], facts["addresses"]) == (0, 16 + 11, 32)
    assert facts["bytes"] == Path("rates.implant").stat().st_size
    assert [field["name"] for field in facts["inputs"]] == ["country", "weight"]
    assert facts["provenance"]["source"] == "rates.csv"
    assert set(facts["boards"].values()) == {"on-chip"}
    assert facts["path"]["word"] == facts["vocabularies"]["price"]["7.50"]
    assert "27 of 32 addresses" in run("inspect", "rates.implant")[1]
    assert len(run("inspect", "rates.implant", "--diagram")[1].splitlines()) == facts["nodes"] + 2


def test_why_takes_no_other_ranking_than_the_implants(run):
    query = "country: DE; weight: 1"
    assert run("why", "rates.implant", "--hit", "first", query)[0] == 0
    status, _, errors = run("why", "rates.implant", "--hit", "max", query)
    assert status == 2 and "not compiled with this --hit" in errors


def test_inspect_a_wide_implant(run):
    routes = Path(__file__).parents[3] / "implants" / "format2.implant"
    status, text, _ = run("inspect", str(routes))
    assert status == 0 and "it answers named queries only" in text
    facts = json.loads(run("inspect", str(routes), "--json")[1])
    assert facts["wide"] and facts["facts"] == olddog.Implant.load(routes).facts > 2**64


def test_inspect_draws_a_path(run):
    query = "country: DE; weight: 70"
    status, text, _ = run("inspect", "rates.implant", "--path", query, "--picture", "p.svg")
    assert (status, text.splitlines()[-1]) == (0, "→ price: 9.99")
    assert text.startswith("country: DE; weight: >=15\n")
    assert run("lookup", "rates.implant", "rates; " + text.splitlines()[0])[1] == "price: 9.99\n"
    assert "→ price: 9.99" in Path("p.svg").read_text(encoding="utf-8")
    assert run("inspect", "rates.implant", "--picture", "rates.csv")[0] == 2
    assert Path("rates.csv").read_text() == RATES
    assert run("inspect", "rates.implant", "--path", "country: XX; weight: 1")[0] == 2


def test_inspect_keeps_a_description_from_steering_the_terminal(run):
    replace(olddog.Implant.load("rates.implant"), description="\x1b[2J").save("odd.implant")
    assert run("inspect", "odd.implant")[1].splitlines()[1] == "\\x1b[2J"


def test_verify_proves(run):
    status, text, _ = run("verify", "rates.implant", "rates.csv")
    assert status == 0 and "at all 32 addresses" in text and "hash" not in text
    Path("rates.csv").write_text(RATES + "DE,<2,9.99\n")
    status, text, _ = run("verify", "rates.implant")
    assert status == 0 and "verified" in text and "hash differs" in text


def test_verify_gives_a_counterexample(run):
    Path("rates.csv").write_text(RATES.replace("<5", "<=5"))
    status, text, _ = run("verify", "rates.implant", "rates.csv")
    assert status == 1 and "at 1 of 32 addresses" in text and "hash differs" in text
    assert "country: DE; weight: 5" in text and "rates.csv:2" in text


def test_verify_does_not_trust_the_recorded_hash(run):
    implant = olddog.Implant.load("rates.implant")
    diagram = replace(implant.diagram, root_toggle=implant.diagram.root_toggle ^ 1)
    replace(implant, diagram=diagram).save("rates.implant")
    status, text, _ = run("verify", "rates.implant", "rates.csv")
    assert status == 1 and "at 32 of 32 addresses" in text and "hash" not in text


def test_verify_sees_a_name_that_changed_under_the_same_code(run):
    Path("rates.csv").write_text(RATES.replace("7.50", "7.60"))
    status, text, _ = run("verify", "rates.implant", "rates.csv")
    assert status == 1 and "adds '7.60'; drops '7.50'" in text and "+ price: 7.60" in text


def test_diff_after_an_edit_that_renumbers_and_widens(run):
    Path("new.csv").write_text(RATES.replace("DE,*", "AT,7,1.00\nDE,100..101,7.50\nDE,*"))
    status, text, _ = run("diff", "rates.implant", "new.csv", "--json")
    found = json.loads(text)
    assert (status, found["changed"], found["altered"], found["added"]) == (1, 3, 2, 1)
    assert found["examples"][:2] == [
        {"query": "country: DE; weight: 100", "before": "price: 9.99", "after": "price: 7.50"},
        {"query": "country: AT; weight: 7", "before": "!name", "after": "price: 1.00"},
    ]
    status, text, _ = run("diff", "new.csv", "rates.csv", "--outputs", "price")
    assert status == 1 and text.startswith("3 addresses changed: 2 with another answer, 0 newly")


def test_diff_of_equals_and_of_strangers(run):
    assert run("diff", "rates.implant", "rates.csv")[0] == 0
    Path("other.csv").write_text(RATES.replace("weight", "mass"))
    status, text, errors = run("diff", "rates.implant", "other.csv")
    assert (status, text) == (2, "") and "only the second has 'mass'" in errors


@pytest.mark.parametrize("command", ["verify", "diff"])
@pytest.mark.parametrize("limit", ["-1", "0", str(1 << 40)])
def test_an_impossible_node_limit_is_refused(run, command, limit):
    other = "rates.csv" if command == "verify" else "rates.implant"
    assert run(command, "rates.implant", other, "--node-limit", limit)[0] == 2
