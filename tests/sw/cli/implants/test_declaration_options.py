"""Declarations on the command line."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from olddog import Implant
from olddog.cli import main

COMPILE = "compile rates.csv --outputs price"
DECLARED = (
    "--alias country:DE=Germany,BRD --alias country:DE=Deutschland --unit weight=kg "
    "--default weight=1 --locale de --say '{country} costs €{price}.'"
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(command):
        status = main(shlex.split(command))
        return status, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    Path("rates.csv").write_text("country,weight,price\nDE,<5,4.99\nDE,*,9.99\nFR,<=10,7.50\n")
    assert run(f"{COMPILE} {DECLARED} --write-manifest rates.toml")[0] == 0
    return run


def test_the_written_manifest_declares_the_same(run):
    declarations = Implant.load("rates.implant").declarations
    assert declarations.aliases == {"country": {"DE": ("Germany", "BRD", "Deutschland")}}
    assert Implant.load("rates.toml").declarations == declarations


def test_named_queries_take_aliases_and_defaults(run):
    assert run("lookup rates.implant 'country: germany'") == (0, "price: 4.99\n")
    assert "rates.csv:3:" in run("why rates.implant 'country: BRD; weight: 9'")[1]
    assert "price: 4.99" in run("inspect rates.implant --path 'country: BRD'")[1]


def test_inspect_shows_them_and_verify_passes(run):
    report = " ".join(run("inspect rates.implant")[1].split())
    assert "aliases of country: DE BRD, Deutschland, Germany unit of weight kg" in report
    facts = json.loads(run("inspect rates.implant --json")[1])
    assert facts["declarations"]["defaults"] == {"weight": "1"}
    status, verdict = run("verify rates.implant")
    assert status == 0
    assert "hash differs" not in verdict


def test_diff_reports_those_that_changed(run):
    run("compile rates.toml --default weight=7 --unit price=EUR -o new.implant")
    status, report = run("diff rates.implant new.implant")
    assert status == 1
    assert report.split("The declarations differ:\n")[1].splitlines() == [
        "  default of weight: '1' → '7'",
        "  unit of price: not declared → 'EUR'",
    ]
    assert run("diff rates.implant rates.toml")[0] == 0
    assert run("diff rates.implant rates.csv")[0] == 0


@pytest.mark.parametrize(
    "option", ["--alias DE=x", "--alias country:DE", "--unit kg", "--default =1"]
)
def test_a_malformed_option_is_shown_its_form(run, option):
    status, message = run(f"{COMPILE} {option}")
    assert status == 2
    assert f"{option.split()[0]} takes FIELD" in message


def test_lookup_imports_no_library_of_units_or_locales(run):
    program = (
        "import sys; from olddog.cli import main; main(['lookup', 'rates.implant', 'country: FR']);"
        "assert not {'babel', 'pint'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
