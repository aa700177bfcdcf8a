import io
from dataclasses import replace
from pathlib import Path

import pytest

import olddog
from olddog.cli import main

ROUTES = "net,hop\n2001:db8:1::/48,near\n2001:db8::/32,far\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """In a folder with routes.csv and routes.implant. Gives the status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("routes.csv").write_text(ROUTES)
    olddog.compile("routes.csv", outputs=["hop"]).save("routes.implant")
    capsys.readouterr()
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def test_lookup_takes_named_queries_only(run, monkeypatch):
    answers = {
        "net: 2001:db8:1::9": "hop: near",
        "⟦Routes; net: 2001:db8::9⟧ →": "hop: far",
        "other; net: 2001:db8::9": "!field",
        "routes": "!field",
        "net: ::": "!unknown",
        "net: " + "9" * 5000: "!range",
        "32.1.13.184": "!width",
    }
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(answers).encode())))
    status, text, errors = run("lookup", "routes.implant")
    assert (status, text.splitlines()) == (1, list(answers.values()))
    assert "9" * 101 not in errors
    status, text, errors = run("lookup", "routes.implant", "1.2.3.4", "0.0.0.5")
    assert (status, text.split()) == (1, ["!width"] * 2) and "use a named query" in errors


def test_why_names_the_row(run):
    status, text, _ = run("why", "routes.implant", "routes; net: 2001:db8:2::")
    assert status == 0 and text.startswith("hop: far\n  routes.csv:3")


def test_inspect_shows_a_path(run):
    query = "net: 2001:db8:1::9"
    status, text, _ = run("inspect", "routes.implant", "--path", query, "--picture", "p.svg")
    assert (status, text.splitlines()[0], text.splitlines()[-1]) == (0, query, "→ hop: near")
    assert query in Path("p.svg").read_text(encoding="utf-8")
    assert "net bit 127" in run("inspect", "routes.implant", "--diagram")[1]


def test_verify_and_diff_give_a_query_that_pastes_back(run):
    assert run("verify", "routes.implant")[0] == 0
    Path("routes.csv").write_text(ROUTES.replace("/48", "/49"))
    status, text, _ = run("verify", "routes.implant")
    query = "net: 2001:db8:1:8000::"
    assert status == 1 and f"at {2**79:,} of" in text
    assert f"counterexample: {query}\n  implant: hop: near\n  source:  hop: far\n" in text
    assert (
        f"\n{query}\n  - hop: near\n  + hop: far" in run("diff", "routes.implant", "routes.csv")[1]
    )
    assert run("lookup", "routes.implant", query)[1] == "hop: near\n"


def test_verify_shows_the_words_where_the_answers_read_alike(run):
    routes = olddog.Implant.load("routes.implant")
    diagram = replace(routes.diagram, root_toggle=routes.diagram.root_toggle ^ 1)
    replace(routes, diagram=diagram).save("routes.implant")
    assert "implant: 0x1  !unknown\n  source:  0x0  !unknown" in run("verify", "routes.implant")[1]
