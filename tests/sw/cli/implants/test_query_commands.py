"""`olddog find`, and `olddog lookup --table`."""

import csv
import datetime
import io
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import olddog
from olddog.cli import main
from olddog_implants.queries.sheets.safe_csv import as_plain_cell
from tests.support.wide_implants import routes

RULES = """country,weight,day,service,price
DE|Österreich,<=2.50,>=2025-01-15,*,4.10
DE|Österreich,<=2000,*,slow,-9.00
FR,*,*,slow|fast,=1+1
"""


@pytest.fixture(scope="module")
def rates(tmp_path_factory):
    path = tmp_path_factory.mktemp("rates") / "rates.csv"
    path.write_text(RULES, "utf-8")
    declared = {"defaults": {"service": "slow"}, "units": {"weight": "kg"}}
    olddog.compile(path, outputs="price", **declared).save(path.with_suffix(".implant"))
    return str(path.with_suffix(".implant"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(list(arguments)), *capsys.readouterr())


@pytest.fixture
def answer(run, rates):
    def answer(content, *flags, implant=rates):
        Path("q.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        status, out, errors = run("lookup", implant, "--table", "q.csv", *flags)
        return status, list(csv.reader(io.StringIO(out))), errors

    return answer


def outcomes(rows):
    return [fault or price for *_, price, fault in rows[1:]]


def test_find_prints_regions_and_counts_them_all(run, rates):
    status, out, errors = run("find", rates, "price: >0; weight: 1..2", "country: österreich")
    *regions, total = out.splitlines()
    conditions = (
        "country: Österreich; weight: 1.00..2.00; day: >=2025-01-15; service: other|fast|slow"
    )
    assert (status, regions, total) == (0, [f"{conditions} → price: 4.10"], "303 queries fit")
    assert errors == ""
    _, out, errors = run("find", rates, "price: <5", "--limit", "1")
    assert len(out.splitlines()) == 2 and "raise --limit" in out
    assert "'=1+1' cannot be compared" in errors
    assert run("find", rates, "price: >100; country: DE")[:2] == (1, "0 queries fit\n")
    for wrong in "price <5", "price: <5; price: >1", "--limit=-1":
        assert run("find", rates, wrong)[0] == 2


def test_each_row_is_kept_and_gets_its_answer_or_its_fault(answer):
    status, rows, errors = answer(
        "id,Country,weight,day,service,price\n"
        "a,de,2.5,2025-02-01,fast,4\n"
        "b,DE,2500 g,2025-01-01,,\n"
        "c,DE,3,2025-01-01,fast,\n"
        "d,Peru,3,2025-01-01,,\n"
        "e,DE,,2025-01-01,,\n"
        "f,DE,2.501,2025-01-01,,\n"
        "g,DE,2,5,2025-01-01,,x\n"
        "h,DE,2 km,2025-01-01,,\n"
        "i,DE,1.23457E+11,2025-01-01,,\n"
        "j,DE,2\n"
    )
    assert rows[0] == ["id", "Country", "weight", "day", "service", "price", "", "price_2", "fault"]
    assert rows[1] == ["a", "de", "2.5", "2025-02-01", "fast", "4", "", "4.10", ""]
    faults = ["!unknown", "!name", "!missing", "!range"] + ["!syntax"] * 4
    assert (status, outcomes(rows)) == (1, ["4.10", "-9.00", *faults])
    assert all(row[-2] == "" for row in rows[3:]) and rows[7][6] == "x"
    assert "q.csv:5: !name: 'Peru'" in errors


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ("Export\n\ncountry;weight;day\nÖsterreich;2,5;15.01.2025\n".encode("cp1252"), [], "4.10"),
        ("country\tweight\tday\r\nDE\t2.5\t15 Jan 2025\r\n".encode("utf-16"), [], "4.10"),
        ("country;weight;day\nDE;1.500;2025-01-15\n", [], "!syntax"),
        ("country;weight;day\nDE;1.500;2025-01-15\n", ["--decimal", ","], "-9.00"),
        ("country;weight;day\nDE;1.500;2025-01-15\n", ["--decimal", "."], "4.10"),
        ('country,weight,day\nDE,"1,500",2025-01-15\n', [], "!syntax"),
        ("country,day,weight,note\nDE,2025-01-15,2,7,\n", [], "!syntax"),
        ("country,day,weight\nDE,2025-01-15,2,\n", [], "4.10"),
        ("country,weight,day\nDE,1,01/02/2025\n", [], "!syntax"),
        ("country,weight,day\nDE,1,01/02/2025\n", ["--dates", "dmy"], "4.10"),
        ("country,weight,day\nDE,1,01/02/2025\n", ["--dates", "mdy"], "-9.00"),
        ("DE,1,2025-02-01\n", ["--header", "country,weight,day"], "4.10"),
    ],
)
def test_however_it_was_saved_the_answer_is_right_or_a_fault(answer, content, flags, expected):
    assert outcomes(answer(content, *flags)[1]) == [expected]


def test_a_workbook_is_read_as_it_is_seen(answer):
    book = openpyxl.Workbook()
    book.active.append(["country", "weight", "day"])
    for weight in 2400, 2600, "=1+1":
        book.active.append(["DE", weight, datetime.date(2025, 2, 1)])
        book.active.cell(book.active.max_row, 2).number_format = '0" g"'
    book.save(saved := io.BytesIO())
    assert outcomes(answer(saved.getvalue())[1]) == ["4.10", "-9.00", "!syntax"]


def test_a_single_column_of_a_wide_implant(answer):
    routes().save("routes.implant")
    _, rows, _ = answer("address\n2001:DB8::12:30\n10.0.0.1\n2001::\n", implant="routes.implant")
    assert outcomes(rows) == ["log", "!syntax", "deny"]


def test_times_digit_strings_flags_and_several_results(answer):
    Path("rules.csv").write_text('at,to,keys,perk\n22:00-06:00,044,"A, -B",quiet\n*,044,B|*,all\n')
    options = {"types": {"to": "prefix", "keys": "flags"}, "hit": "collect"}
    olddog.compile("rules.csv", outputs="perk", **options).save("rules.implant")
    queries = 'at,to,keys\n11:30 PM,0441,A\n23:30:00,0441,"A, B"\n9:00,0441,\n9,0441,\n'
    _, rows, _ = answer(queries, implant="rules.implant")
    assert outcomes(rows) == ["quiet, all", "all", "all", "!syntax"]


def test_no_cell_is_left_as_a_formula(answer):
    _, rows, _ = answer('country,weight,day,=HYPERLINK("x")\nFR,-2.5,2025-01-01,@SUM(A1)\n')
    assert rows[0][3] == '\'=HYPERLINK("x")'
    assert rows[1] == ["FR", "-2.5", "2025-01-01", "'@SUM(A1)", "'=1+1", ""]


def test_numbers_stay_numbers_and_other_signs_become_text():
    for cell in "-5", "+5", "-1,5", "-1.5e-3", "-.5", "-5%", "-$5.00", "a-b", "a; b", "":
        assert as_plain_cell(cell) == cell
    for cell in "-1+2", "-", "+A1", " =1", "\t1", "\r=1", "＝1", "-5-cmd|x", "-2\n=1":
        assert as_plain_cell(cell) == "'" + cell
    assert as_plain_cell("a;=1") == "a;'=1"


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("country,weight\nDE,1\n", ["-o", "a.csv"], "no column 'day'"),
        ("country,weight,day,DAY\n", ["-o", "a.csv"], "q.csv:1: two columns"),
        ('country,weight,day\nDE,"1,2025-01-01\n', ["-o", "a.csv"], "not closed"),
        ("country,weight,day\n", ["-o", "q.csv"], "would overwrite q.csv"),
        ("country,weight,day\n", ["-o", "a.xlsx"], "written as CSV"),
        ("country,weight,day\n", ["-o", "nowhere/a.csv"], "cannot write"),
        ("country,weight,day\n", ["country: DE"], "not both"),
        ("country,weight,day\n", ["--outputs", "price", "--decimal", ","], "could be meant for"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(answer, content, flags, cause):
    Path("a.csv").write_text("earlier")
    status, rows, errors = answer(content, *flags)
    assert (status, rows) == (2, []) and cause in errors
    assert {p.name: p.read_text() for p in Path().iterdir()} == {
        "a.csv": "earlier",
        "q.csv": content,
    }


def test_the_answers_go_to_a_file(answer):
    assert answer("country,weight,day\nÖsterreich,1,2025-02-01\n", "-o", "a.tsv") == (0, [], "")
    expected = "country\tweight\tday\tprice\tfault\nÖsterreich\t1\t2025-02-01\t4.10\t\n"
    assert Path("a.tsv").read_text("utf-8") == expected


def test_a_plain_lookup_imports_no_reader_and_no_search(rates):
    code = """import sys, olddog.cli
assert olddog.cli.main(["lookup", sys.argv[1], "country: DE; weight: 1; day: 2025-02-01"]) == 0
heavy = "oxidd", "olddog_implants.sources", "olddog_implants.queries.columns"
assert not [name for name in sys.modules if name.startswith(heavy)]"""
    subprocess.run([sys.executable, "-c", code, rates], check=True)
