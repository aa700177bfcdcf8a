"""A table gives the same implant however it was saved, or a message that names the cause."""

import datetime
import hashlib
import re
import zipfile

import openpyxl
import pytest

import olddog
from olddog_implants.file_format import implant_to_bytes
from tests.support.tables import Compiled, refusal, table

CLEAN = "region,weight,out\nZürich,<2.5,gold\nNew York,10-20,silver\n*,*,bronze\n"


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": 'Rates, as of May\n"Draft" only, "not final\n\n' + CLEAN,
    "title that names an output": "Report,out\n" + CLEAN,
    "separator line": "sep=|\n" + CLEAN.replace(",", "|"),
    "comments": "# by hand\n" + CLEAN + "# the end\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "stray blanks": CLEAN.replace(",", " ,\xa0").replace("New York", "New  York"),
    "quotes and blanks": each_line(lambda line: '"' + line.replace(",", '" , "') + '" '),
    "header's case": CLEAN.replace("region,weight,out", "Region,WEIGHT,Out"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "trailing separators": each_line(lambda line: line + ",,"),
    "trailing separators below the header": each_line(lambda line: line + ",").replace(
        "out,", "out"
    ),
    "notes": each_line(lambda line: line + (",Notes" if "out" in line else ',"ask Sales, first"')),
    "a footnote among the notes": CLEAN.replace("out\n", "out,notes\n") + ",,,see the contract\n",
    "row numbers": each_line(lambda line: ("," if "out" in line else "7,") + line),
    "repeated header": CLEAN.replace("*,*", "region,weight,out\n*,*"),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_implant_has_the_same_bytes(tmp_path, way):
    clean = implant_to_bytes(table(tmp_path, CLEAN).implant)
    assert implant_to_bytes(table(tmp_path, SAVED[way]).implant) == clean


def test_a_clean_file_has_its_own_hash_in_the_provenance(tmp_path):
    provenance = table(tmp_path, CLEAN).implant.provenance
    assert provenance["sha256"] == hashlib.sha256(CLEAN.encode()).hexdigest()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "rules.csv: the table is empty"),
        ("a,out\n", "rules.csv:1: no rows follow"),
        ("Title\na,result\n1,2\n", "rules.csv:2: the header has no column 'out', only 'a'"),
        ("a,a,out\n1,2,3\n", "rules.csv:1: two columns are called 'a'"),
        ("out\n1\n", "needs an input column"),
        ("x,out\n\na,out\n1,2\n", "--header-line"),
        ("a,out\nx,1\ny,1,234\n", "rules.csv:3: the header has 2 columns, but this row has 3"),
        ("a,b,out\nx,1,\ny,2,\nz,1,234,\n", "rules.csv:4: the header has 3 columns"),
        ("a,b,out\nx,1,2\ny,1", "rules.csv:3: the header has 3 columns, but this row has 2"),
        ('a,out\nx,1\n"y,2\nz,3\n', "rules.csv:3: the quote that opens cell 1 is not closed"),
        ('a,out\n"x,1\n"y",2\n', "rules.csv:2: the quote"),
        ("a,out\nx,#DIV/0!\n", "rules.csv:2: '#DIV/0!' in column 'out' is a spreadsheet's error"),
        ("a,out\nx,1\n\x1b[1my,2\n", "rules.csv:3: '\\x1b[1my' in column 'a' cannot be a name"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "not a whole xls workbook"),
        (b"PK\x03\x04 cut off", "not a whole xlsx workbook"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, content, message):
    assert message in refusal(table, tmp_path, content)


def test_lines_are_counted_past_a_cell_with_a_line_break(tmp_path):
    rules = table(tmp_path, 'a,out\n1,"two\nlines"\n2,"Hello" she said\n')
    assert rules.values("a", 1, 2) == ["two lines", '\\"Hello\\" she said']
    assert "rules.csv:4: a: 2" in rules.source.explain(2)
    assert "rules.csv:2: a quoted cell runs over a line end" in rules.warnings


def test_a_file_with_no_header_takes_one_as_an_option(tmp_path):
    content = "# Made by a tool, in May, twice\n#\n16777216,16777471,AU\n16777472,16778239,CN\n"
    rules = table(tmp_path, content, name="geoip", header="start,end,out")
    assert rules.values("address", "1.0.0.255", "1.0.1.0", "9.9.9.9") == ["AU", "CN", "!unknown"]
    assert "--header" in refusal(table, tmp_path, content)


def test_another_encoding_is_pointed_out_and_can_be_named(tmp_path):
    content = "a,out\n1,Москва\n".encode("cp1251")
    assert "--encoding" in table(tmp_path, content).warnings
    assert table(tmp_path, content, encoding="cp1251")("a: 1") == "out: Москва"


def workbook(folder, rows, formats=(), merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats:
        book.active[cell].number_format = number_format
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(folder / "rules.xlsx")
    return folder / "rules.xlsx"


def rewrite(path, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(re.search(pattern, part) for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(pattern, replacement, part))


def test_a_workbook_gives_what_its_csv_gives(tmp_path):
    rows = [["Rates"], [], *(line.split(",") for line in CLEAN.splitlines())]
    path = workbook(tmp_path, rows, merged=["A1:C1"])
    rewrite(path, rb'<dimension ref="[^"]*"', b'<dimension ref="A1"')
    sheet, text = Compiled(path, outputs="out").implant, table(tmp_path, CLEAN).implant
    assert (sheet.schema, sheet.provenance["sha256"]) == (text.schema, text.provenance["sha256"])


@pytest.mark.parametrize(
    ("value", "number_format", "written"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (5.0, "General", "5"),
        (1e-7, "General", "0.0000001"),
        (19.9, '#,##0.00 "€"', "19.90 €"),
        (19.989, "0.00", "19.989"),
        (0.07, "0%", "7%"),
        (0.125, "0.00%", "12.50%"),
        (2139, "00000", "02139"),
        (-3, "General", "-3"),
        (True, "General", "TRUE"),
        (datetime.datetime(2024, 2, 1), "mm/dd/yy", "2024-02-01"),
        (datetime.time(9, 30), "h:mm", "09:30"),
    ],
)
def test_workbook_values_come_back_unrounded(tmp_path, value, number_format, written):
    path = workbook(tmp_path, [["a", "out"], [1, value]], [("B2", number_format)])
    assert Compiled(path, outputs="out")("a: 1") == f"out: {written}"


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_a_workbooks_numbers_are_never_taken_for_thousands(tmp_path, decimal):
    path = workbook(tmp_path, [["a", "out"], [1.234, 1], [500, 2]])
    assert Compiled(path, outputs="out", decimal=decimal).values("a", "1.234", 500) == ["1", "2"]


def test_a_cell_merged_downwards_stands_in_each_row(tmp_path):
    rows = [["region", "size", "out"], ["EU", "S", 1], [None, "L", 2], ["US", "L", 3]]
    rules = Compiled(workbook(tmp_path, rows, merged=["A2:A3"]), outputs="out")
    assert [rules(f"region: {region}; size: L") for region in ("EU", "US")] == ["out: 2", "out: 3"]
    path = workbook(tmp_path, rows, merged=["A4:B4"])
    assert "rules.xlsx:4: column 'size' is merged" in refusal(Compiled, path, outputs="out")


def test_a_formula_needs_its_saved_result(tmp_path):
    path = workbook(tmp_path, [["a", "out"], [1, "=6*7"]])
    assert "rules.xlsx:2: column 'out' holds a formula" in refusal(Compiled, path, outputs="out")
    rewrite(path, rb"</f><v ?/?>(</v>)?", b"</f><v>0</v>")
    assert "holds a formula" in refusal(Compiled, path, outputs="out")
    rewrite(path, rb"<v>0</v>", b"<v>42</v>")
    assert Compiled(path, outputs="out")("a: 1") == "out: 42"


def test_the_sheet_is_the_one_with_the_header_or_must_be_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for year in (2024, 2025):
        sheet = book.create_sheet(str(year))
        sheet.append(["a", "out"])
        sheet.append([1, year])
        book.save(tmp_path / f"{year}.xlsx")
    assert Compiled(tmp_path / "2024.xlsx", outputs="out")("a: 1") == "out: 2024"
    assert "--sheet" in refusal(Compiled, tmp_path / "2025.xlsx", outputs="out")
    assert Compiled(tmp_path / "2025.xlsx", outputs="out", sheet="2025")("a: 1") == "out: 2025"


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_utf8_with_a_stray_byte_is_not_garbled_in_silence(tmp_path, caplog, start):
    path = tmp_path / "mixed.csv"
    path.write_bytes(f"{start}city,zone\nZürich,1\nKöln,2\n".encode() + b"Orl\xe9ans,3\n")
    olddog.compile(path, outputs=["zone"])
    assert "was read as Windows-1252" in caplog.text
