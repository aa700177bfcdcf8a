"""`olddog compile`, `lookup` and `why`."""

import io
import subprocess
import sys

import pytest

from olddog import Implant
from olddog.cli import main

RULES = """\
Rates
region,weight,tier,price
EU,<2.5,light,4.90
EU,*,heavy,9.00
EU,7,dead,0
US,<1,air,12
"""
COMPILE = ("compile", "rules.csv", "--outputs", "tier,price")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds rules.csv: status, output and error text."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.csv").write_text(RULES)

    def command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        return main(arguments), *capsys.readouterr()

    return command


def test_compile_prints_the_layout_and_reports_dead_rows_and_gaps(run):
    status, layout, log = run(*COMPILE)
    assert status == 0
    assert "weight   7-bit  numbers: 0.0 or less to 12.7 or more, in steps of 0.1" in layout
    assert "names: 0 | 12 | 4.90 | 9.00" in layout
    assert "rules.csv:5: this row can never match" in log and "such as line 4" in log
    assert "46.09% of addresses are not covered: 118 of 256" in log
    assert "no row covers, for one, region: US; weight: " in log
    assert Implant.load("rules.implant").ask(region="eu", weight=900)["price"] == "9.00"


def test_a_written_manifest_compiles_to_the_same_implant(run, tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "ips").write_text("1.0.0.0;1.0.0.9;<1,5;x\n1.0.0.2;1.0.0.3;*;y\n")
    options = ("--header", 'A,B,the "load",tag', "--range", "ip=A,B", "--decimal", ",")
    arguments = ("ips", "--outputs", "tag", *options, "--name", "net", "--description", "Nets.")
    arguments += ("--ignore", 'the "load"', "--longest-prefix")
    assert run("compile", *arguments, "-o", "a.implant", "--write-manifest", "kept/m.toml")[0] == 0
    assert run("compile", "kept/m.toml", "-o", "b.implant")[0] == 0
    first, second = Implant.load("a.implant"), Implant.load("b.implant")
    assert (second.name, second.description, second.schema) == ("net", "Nets.", first.schema)
    assert [second.ask(ip=f"1.0.0.{last}")["tag"] for last in (1, 2)] == ["x", "y"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--outputs", "cost"), "no column 'cost'"),
        (("--node-limit", "2"), "--node-limit"),
        (("--type", "weight"), "--type takes FIELD=TYPE"),
        (("--write-manifest", "edited.toml"), "may hold your edits"),
        (("--write-manifest", "gone/m.toml"), "its folder is missing"),
        (("--write-manifest", "rules.csv"), "ends in .toml"),
        (("-o", "rules.csv"), "would overwrite the source"),
        (("-o", "link.implant"), "would overwrite the source"),
        (("-o", "edited.toml"), "named like a source"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(run, tmp_path, arguments, message):
    (tmp_path / "rules.implant").write_text("old")
    (tmp_path / "edited.toml").write_text("# mine")
    (tmp_path / "link.implant").symlink_to("rules.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, log = run(*COMPILE, "--write-manifest", "new.toml", *arguments)
    assert status == 2 and message in log
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_compile_does_not_overwrite_a_manifests_table(run, tmp_path):
    (tmp_path / "data").write_text("a,b\n1,1\n")
    (tmp_path / "m.toml").write_text('table = "data"\ninputs.a.bits = 1\noutputs.b.bits = 1')
    assert "would overwrite the source" in run("compile", "m.toml", "-o", "data")[2]


ANSWERS = {
    "121.0.0.0": "127.0.0.1",
    "2030043136": "127.0.0.1",
    "⟨121.0.0.0⟩ →": "127.0.0.1",
    "3.0.0.0": "0.0.0.0",
    "items: bombs; ROOM: flyway": "next: Parlor; gain: none",
    "⟦room: Construction Zone⟧": "next: Morph Ball Room; gain: Morph Ball",
    "room: Atlantis": "!name",
    "Parlor": "!field",
    "256.0.0.0": "!syntax",
    "-1": "!syntax",
    "4294967296": "!address",
}


def test_lookup_gives_one_answer_a_line_and_fails_if_one_faults(run):
    status, output, log = run("lookup", "tutorial", stdin="\n".join(ANSWERS).encode())
    assert (status, output.splitlines()) == (1, list(ANSWERS.values()))
    assert "'Atlantis' is not among the rooms" in log
    for query, answer in ANSWERS.items():
        assert run("lookup", "tutorial", query)[:2] == (answer.startswith("!"), answer + "\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lookup_reads_queries_however_they_were_saved(run, tmp_path, encoding):
    (tmp_path / "t.csv").write_text("city,code\nKöln,221\n", encoding="utf-8")
    queries = "city: Köln\r\n\r\n 0 \r\n".encode(encoding)
    result = run("lookup", "t.csv", "--outputs", "code", stdin=queries)
    assert result[:2] == (0, "code: 221\n0.0.0.221\n")


def test_a_long_batch_keeps_its_order(run):
    tutorial = Implant.load("tutorial")
    addresses = range(0, 2**32, 30_011)
    status, output, _ = run("lookup", "tutorial", stdin="\n".join(map(str, addresses)).encode())
    words = [int.from_bytes(bytes(map(int, line.split(".")))) for line in output.split()]
    assert status == 0 and words == [tutorial.lookup(address) for address in addresses]


def test_lookup_answers_before_its_input_ends():
    command = [sys.executable, "-m", "olddog", "lookup", "tutorial"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"121.0.0.0\n")
        process.stdin.flush()
        assert process.stdout.readline().strip() == b"127.0.0.1"


EXPLAINED = (
    "tier: heavy; price: 9.00\n  rules.csv:4: region: EU; weight: * → tier: heavy; price: 9.00\n"
)


@pytest.mark.parametrize(
    "arguments",
    [
        ("rules.implant",),
        ("rules.implant", "rules.csv"),
        ("rules.implant", "--source", "rules.csv"),
        ("rules.toml",),
        ("rules.csv", "--outputs", "tier,price"),
    ],
)
def test_why_names_the_row(run, arguments):
    run(*COMPILE, "--write-manifest", "rules.toml")
    assert run("why", *arguments, "region: EU; weight: 7")[:2] == (0, EXPLAINED)


def test_why_on_a_bundled_implant_and_where_no_row_matches(run):
    status, output, _ = run("why", "tutorial", "121.0.0.1", "3.0.0.0")
    assert status == 0 and "tutorial.csv:3: " in output and output.endswith("no rule covers it\n")
    run(*COMPILE)
    assert run("why", "rules.implant", "region: US; weight: 1")[:2] == (
        1,
        "!unknown\n  no rule covers it\n",
    )


def test_why_reports_a_changed_source_but_not_one_saved_again(run, tmp_path):
    run(*COMPILE)
    (tmp_path / "rules.csv").write_text("\n" + RULES.replace(",", ";"), encoding="utf-16")
    assert "rules.csv:5: " in run("why", "rules.implant", "region: EU; weight: 7")[1]
    (tmp_path / "rules.csv").write_text(RULES.replace("9.00", "9.50"))
    status, output, log = run("why", "rules.implant", "region: EU; weight: 7")
    assert (status, output) == (1, "") and "rules.csv has changed" in log
    (tmp_path / "rules.csv").unlink()
    assert "compiled from rules.csv, which is not beside it" in run("why", "rules.implant", "0")[2]
    assert "cannot read gone.csv" in run("why", "rules.implant", "gone.csv", "0")[2]


def test_why_reports_a_changed_manifest(run, tmp_path):
    run(*COMPILE, "--write-manifest", "rules.toml")
    run("compile", "rules.toml")
    manifest = tmp_path / "rules.toml"
    manifest.write_text(manifest.read_text().replace("EU = 0\nUS = 1", "EU = 1\nUS = 0"))
    assert "rules.toml has changed" in run("why", "rules.implant", "0")[2]


def test_ipv6_is_shown_as_addresses(run, tmp_path):
    (tmp_path / "routes.csv").write_text("net,hop\n::/1,fe80::1\n")
    status, output, errors = run("compile", "routes.csv", "--outputs", "hop")
    assert status == 0 and "input   net  128-bit  IPv6 addresses\n" in output
    assert "no row covers, for one, net: 8000::" in errors
