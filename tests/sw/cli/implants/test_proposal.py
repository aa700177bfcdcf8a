"""`olddog compile FILE` with no options proposes a command that works, and writes nothing."""

import os
import subprocess
import sys

import openpyxl
import pytest

import olddog
from olddog.cli import main
from olddog.cli.implants.proposal_text import command
from olddog_implants.schema.notation import name_key
from olddog_implants.sources.tables.proposal import propose
from tests import support

PREFIXES = "".join(f"{number}|net {number % 3}\n" for number in sorted(range(95, 107), key=str))
TABLES = {
    "a last row for any query": (
        "region,weight,tier,days\nEU,<2,light,1\nUS,2-9,heavy,3\n*,*,freight,9\n",
        {"outputs": ["tier", "days"]},
    ),
    "an answer in the middle, row numbers and notes": (
        "id,plan,Fee (EUR),period,notes\n1,basic,5,month,\n2,basic,50,year,saves a sixth\n",
        {"ignore": ["id", "notes"], "outputs": ["Fee (EUR)"]},
    ),
    "ends that meet": (
        "valid from,valid to,band\n2030-01-01,2030-06-01,A\n2030-06-01,,B\n",
        {
            "outputs": ["band"],
            "ranges": {"valid": ["valid from", "valid to"]},
            "exclusive_end": ["valid"],
            "blank_end": "open",
        },
    ),
    "blank ends among others": (
        "start,stop,depot\n90,,N\n200,299,E\n300,,W\n400,450,S\n",
        {"outputs": ["depot"], "ranges": {"value": ["start", "stop"]}, "blank_end": "same"},
    ),
    "an answer in front": ("price,size\n4,S\n9,L\n", {"outputs": ["price"]}),
    "thresholds": ("min qty,cut\n0,0\n10,5\n", {"outputs": ["cut"], "threshold": ["min qty"]}),
    "lists": ('day,pay\n"Sat, Sun",30\nMon,20\n', {"outputs": ["pay"], "lists": ["day"]}),
    "a comma in a name": ('land,zone\n"Korea, Republic of",3\nJapan,4\n', {"outputs": ["zone"]}),
    "networks": (
        "net,site\n10.0.0.0/8,a\n10.1.0.0/16,b\n",
        {"outputs": ["site"], "longest_prefix": True},
    ),
    "a series of headers": (
        "Prices\nweight;Zone A;Zone B\n<2;4,10;6,20\n2..9;7,30;11,40\n",
        {"matrix": ["weight", "zone", "answer"]},
    ),
    "headers that are bands": (
        "zone \\ kg,<2,2..9\nA,4,6\nB,7,9\n",
        {"matrix": ["zone", "kg", "answer"]},
    ),
    "a blank corner": (",DE,FR\nDE,1,2\nFR,2,1\n", {"matrix": ["row", "column", "answer"]}),
    "answers with one stem": (
        "part,price net,price gross\nbolt,1,2\nnut,3,4\n",
        {"outputs": ["price net", "price gross"]},
    ),
    "ranges with no header": (
        "# by a tool, in May\n1,9,AU\n10,19,CN\n",
        {"header": ["start", "end", "answer"], "outputs": ["answer"]}
        | {"ranges": {"value": ["start", "end"]}},
    ),
    "names with no header": (
        "DE,small,4\nDE,large,9\nFR,small,5\n",
        {"header": ["column1", "column2", "answer"], "outputs": ["answer"]},
    ),
    "prefixes between bars": (
        f"# one, two\n\n{PREFIXES}",
        {"separator": "|", "header": ["column1", "answer"], "outputs": ["answer"]}
        | {"types": {"column1": "prefix"}},
    ),
}


@pytest.mark.parametrize("kind", TABLES)
def test_what_is_recognised(tmp_path, kind):
    content, options = TABLES[kind]
    (tmp_path / "t.csv").write_text(content)
    proposal = propose(tmp_path / "t.csv")
    assert (proposal.options, proposal.refusal) == (options, None)
    assert {guess.option for guess in proposal.guesses} == options.keys()


@pytest.mark.parametrize(
    ("name", "query", "answer"),
    [
        ("carriers-44.txt", {"column1": "447106123456"}, {"answer": "O2"}),
        (
            "passport-index-matrix.csv",
            {"passport": "Albania", "column": "France"},
            {"answer": "90"},
        ),
        ("vat_rates.csv", {"date": "1984-01-01", "territory_codes": "DE-87491"}, {"rate": "0.19"}),
    ],
)
@pytest.mark.slow
def test_published_tables_compile_as_proposed(name, query, answer):
    path = support.outside_data("tables") / name
    assert answer.items() <= olddog.compile(path, **propose(path).options).ask(**query).items()


def test_the_first_of_several_sheets_is_named_and_given_options_stand(tmp_path):
    book = openpyxl.Workbook()
    for sheet in book.active, book.create_sheet("Next year"):
        for row in ["Rates"], ["size", "fee"], ["S", 4]:
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    first = propose(tmp_path / "t.xlsx")
    assert (first.sheet, first.header_line, first.options["sheet"]) == ("Sheet", 2, "Sheet")
    assert "'Next year'" in first.guesses[0].reason
    assert propose(tmp_path / "t.xlsx", sheet="Next year").sheet == "Next year"


def test_an_ambiguous_cell_is_left_for_the_user_to_settle(tmp_path):
    (tmp_path / "t.csv").write_text("day,fee\n01/02/2024,4\n03/04/2024,5\n")
    proposal = propose(tmp_path / "t.csv")
    assert "dates" not in proposal.options and "--dates dmy" in proposal.refusal
    assert [column.role for column in proposal.columns] == ["input", "output"]


def test_a_terminal_gets_the_proposal_and_a_script_an_error(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("size,fee\nS,4\nany,9\n")
    assert main(["compile", "t.csv"]) == 2
    refused = capsys.readouterr()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main(["compile", "t.csv", "--write-manifest", "t.toml"]) == 0
    shown = capsys.readouterr().out
    assert not refused.out and shown in refused.err and os.listdir() == ["t.csv"]
    assert "  olddog compile t.csv --outputs fee\n" in shown
    assert "warning: t.csv:3: 'any'" in shown and "size    input   names" in shown


def test_the_command_can_be_pasted_whatever_the_names_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = ["-x", "it's $(touch x) `a` !b", 'net, "gross"', "back\\", "a\\,b", "a=b"]
    header = ",".join('"' + name.replace('"', '""') + '"' for name in ["k", *outputs])
    file = tmp_path.joinpath("-my\x1b 'é.csv").relative_to(tmp_path)
    file.write_text(f"{header}\n*,1,2,3,4,5,6\n")
    line = command(propose(file))
    script = f'olddog() {{ printf "%s\\0" "$@"; }}; {line}'
    words = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert line.isprintable()
    assert main([*words.decode().split("\0")[:-1], "--name", "t", "-o", "t.implant"]) == 0
    fields = olddog.Implant.load("t.implant").schema.outputs
    assert [name_key(field.name) for field in fields] == list(map(name_key, outputs))


def test_the_implant_is_written_though_nobody_reads_the_output(tmp_path):
    (tmp_path / "t.csv").write_text("size,fee\nS,4\n")
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "olddog", "compile", "t.csv", "--outputs", "fee"]
    subprocess.run(arguments, cwd=tmp_path, stdout=writing, stderr=writing, check=False)
    os.close(writing)
    assert olddog.Implant.load(tmp_path / "t.implant").ask(size="S") == {"fee": 4}
