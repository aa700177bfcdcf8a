"""Each reader against files written here from random functions, and against real writers."""

import csv
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oxidd.bcdd import BCDDManager
from oxidd.bdd import BDDManager
from oxidd.util import DDDMPVersion

import olddog
from olddog import OlddogError
from olddog_implants.schema.notation import parse_dotted
from olddog_implants.sources.logic import READERS
from olddog_implants.sources.logic.source import CircuitSource
from tests import support

seeds = st.integers(0, 2**32).map(random.Random)


def words(suffix, content):
    data = content.encode() if isinstance(content, str) else content
    circuit = READERS[suffix](data, f"f{suffix}")
    implant = olddog.compile(CircuitSource(circuit, None, "f"))
    assert implant.facts == 1 << implant.schema.input_bits
    return implant.lookup(np.arange(implant.facts)).tolist()


def matches(cube, values):
    return all(mark in ("-", str(value)) for mark, value in zip(cube, values, strict=True))


def bits_of(address, count):
    return [address >> bit & 1 for bit in range(count)]


def word_of(bits):
    return sum(int(bit) << place for place, bit in enumerate(bits))


def random_pla(rng):
    inputs, outputs = rng.randint(1, 6), rng.randint(1, 4)
    kind = rng.choice(["f", "fd", "fr", "fdr", "r", "dr"])
    rows = [
        ("".join(rng.choices("01-", k=inputs)), "".join(rng.choices("01-~234", k=outputs)))
        for _ in range(rng.randint(1, 9))
    ]
    text = f"# a comment\n.i {inputs}\n.o {outputs}\n.type {kind}\n.p {len(rows)}\n"
    for cube, marks in rows:
        for mark in cube.replace("-", rng.choice("-2")) + marks:
            text += rng.choice(["", "", "", " ", "|", "\t", "\n"]) + mark
        text += rng.choice(["\n", " # 1 1\n", "\r\n\r\n"])
    expected = []
    for address in range(1 << inputs):
        hit = [marks for cube, marks in rows if matches(cube, bits_of(address, inputs)[::-1])]
        columns = [{marks[column] for marks in hit} for column in reversed(range(outputs))]
        zeros = {"r": set("03"), "dr": set("03-2")}.get(kind)
        expected.append(word_of(not c & zeros if zeros else bool(c & set("14")) for c in columns))
    return text + rng.choice([".e\n", ".end", ""]), expected


def random_blif(rng):
    inputs = [f"in[{bit}]" for bit in range(rng.randint(1, 5))]
    names, tables = list(inputs), {}
    for gate in range(rng.randint(1, 8)):
        fanins = rng.choices(names, k=rng.randint(0, 5))
        cubes = ["".join(rng.choices("01-", k=len(fanins))) for _ in range(rng.randint(0, 4))]
        tables[f"$g{gate}"] = fanins, cubes, rng.choice("01") if cubes else "1"
        names.append(f"$g{gate}")
    outputs = rng.choices(names, k=rng.randint(1, 4))
    parts = [
        f".outputs {' '.join(outputs)} # the ports\n",
        ".inputs " + " \\\n ".join(inputs) + "\n",
    ]
    for name, (fanins, cubes, value) in tables.items():
        rows = "".join(f"{cube} {value}\n" for cube in cubes)
        parts.append(f".names {' '.join(fanins)} {name}\n{rows}")
    rng.shuffle(parts)
    expected = []
    for address in range(1 << len(inputs)):
        values = dict(zip(inputs, bits_of(address, len(inputs)), strict=True))
        for name, (fanins, cubes, value) in tables.items():
            hit = any(matches(cube, [values[fanin] for fanin in fanins]) for cube in cubes)
            values[name] = int(hit == (value == "1"))
        expected.append(word_of(values[name] for name in outputs))
    return ".model m\n" + "".join(parts) + ".end\n", expected


def random_aig(rng):
    inputs = rng.randint(1, 5)
    variables = range(inputs + 1, inputs + 1 + rng.choice([0, 3, 12, 150]))
    gates = [(2 * v, *sorted(rng.choices(range(2 * v), k=2), reverse=True)) for v in variables]
    outputs = rng.choices(range(2 * variables.stop), k=rng.randint(1, 6))
    expected = []
    for address in range(1 << inputs):
        values = [0, *bits_of(address, inputs)]
        for _, *fanins in gates:
            values.append(all(values[fanin >> 1] ^ fanin & 1 for fanin in fanins))
        expected.append(word_of(values[literal >> 1] ^ literal & 1 for literal in outputs))
    return inputs, gates, outputs, expected


def random_ascii_aiger(rng):
    inputs, gates, outputs, expected = random_aig(rng)
    count = inputs + len(gates)
    renamed = [0, *rng.sample(range(1, count + 4), count)]
    rng.shuffle(gates)
    rows = [[2 * bit + 2] for bit in range(inputs)] + [[literal] for literal in outputs] + gates
    lines = [" ".join(str(2 * renamed[each >> 1] | each & 1) for each in row) for row in rows]
    header = f"aag {count + 3} {inputs} 0 {len(outputs)} {len(gates)}"
    return "\n".join([header, *lines, rng.choice(["", "i0 a b\no0 c\nc\n7 7 7\n"])]), expected


def random_binary_aiger(rng):
    inputs, gates, outputs, expected = random_aig(rng)
    header = f"aig {inputs + len(gates)} {inputs} 0 {len(outputs)} {len(gates)}"
    data = "\n".join([header, *map(str, outputs), ""]).encode()
    for literal, first, second in gates:
        for delta in literal - first, first - second:
            data += bytes([delta] if delta < 128 else [delta & 127 | 128, delta >> 7])
    return data + rng.choice([b"", b"c\n\xff\x00"]), expected


@pytest.mark.parametrize(
    ("suffix", "writer"),
    [
        (".pla", random_pla),
        (".blif", random_blif),
        (".aag", random_ascii_aiger),
        (".aig", random_binary_aiger),
    ],
)
@settings(max_examples=60)
@given(rng=seeds)
def test_random_files_give_their_words(suffix, writer, rng):
    content, expected = writer(rng)
    assert words(suffix, content) == expected


def random_table(rng):
    """Its first word is alone in having bit 0 set, so that every variable is in the support."""
    inputs = rng.choice([1, 2, 3, 5, 8])
    return inputs, [1] + [2 * rng.getrandbits(3) for _ in range((1 << inputs) - 1)]


def table_bdd(table, bit, variables, true, false, ite):
    layer = [true if word >> bit & 1 else false for word in table]
    for variable in variables:
        layer = [ite(variable, *layer[at : at + 2][::-1]) for at in range(0, len(layer), 2)]
    return layer[0]


def oxidd_dddmp(rng, path, kind, **options):
    inputs, table = random_table(rng)
    manager = kind(1 << 16, 1 << 10, 1)
    manager.add_named_vars(f"x#{number}" for number in range(inputs + 3))
    manager.set_var_order(rng.sample(range(inputs + 3), inputs + 3))
    variables = [manager.var(number) for number in sorted(rng.sample(range(inputs + 3), inputs))]
    constants = manager.true(), manager.false()
    roots = [table_bdd(table, k, variables, *constants, type(variables[0]).ite) for k in range(4)]
    manager.export_dddmp(
        path, roots, version=rng.choice([DDDMPVersion.V2_0, DDDMPVersion.V3_0]), **options
    )
    return path.read_bytes(), table


@pytest.mark.parametrize(("kind", "text"), [(BCDDManager, 0), (BCDDManager, 1), (BDDManager, 1)])
@settings(max_examples=25)
@given(rng=seeds)
def test_dddmp_as_oxidd_writes_it(tmp_path_factory, kind, text, rng):
    path = tmp_path_factory.getbasetemp() / "oxidd.dddmp"
    data, table = oxidd_dddmp(rng, path, kind, ascii=bool(text))
    assert words(".dddmp", b"# a comment\n" + data) == table


@settings(max_examples=20)
@given(rng=seeds)
def test_dddmp_as_cudd_writes_it(tmp_path_factory, rng):
    cudd = pytest.importorskip("dd.cudd")
    inputs, table = random_table(rng)
    manager, names = cudd.BDD(), [f"x{bit}" for bit in range(inputs)]
    manager.declare("unused", *names)
    variables = [manager.var(name) for name in names]
    table = [word & 1 ^ (word >> 1 & 1) for word in table]
    root = table_bdd(table, 0, variables, manager.true, manager.false, manager.ite)
    levels = rng.sample(range(inputs + 1), inputs + 1)
    cudd.reorder(manager, dict(zip(["unused", *names], levels, strict=True)))
    path = tmp_path_factory.getbasetemp() / "cudd.dddmp"
    manager.dump(str(path), [root])
    unread = word_of(name not in root.support for name in names)
    expected = [word for address, word in enumerate(table) if not address & unread]
    assert words(".dddmp", path.read_bytes())[: len(expected)] == expected


def dddmp(varinfo=0, labels=("T", "7", "4")):
    """Data bit 0 is `b and not a`, with b above a. Bit 1 is its complement."""
    header = (
        f".ver DDDMP-2.0\n.mode A\n.varinfo {varinfo}\n.nnodes 3\n.nvars 9\n.nsuppvars 2\n"
        ".ids 4 7\n.permids 8 2\n.auxids 11 12\n.nroots 2\n.rootids -3 3\n.nodes\n"
    )
    return header + "1 {} 1 0 0\n2 {} 1 1 -1 # a\n3 {} 0 2 1\n.end\n".format(*labels)


@pytest.mark.parametrize(
    ("varinfo", "labels"),
    [(0, "T47"), (1, "T82"), (2, ["T", "11", "12"]), (3, "Tab"), (4, [""] * 3), (3, [""] * 3)],
)
def test_every_varinfo(varinfo, labels):
    assert words(".dddmp", dddmp(varinfo, labels)) == [2, 2, 1, 2]


def test_public_files_give_the_expected_words():
    folder = support.outside_data("logic")
    with (folder / "expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    implants = {name: olddog.compile(folder / name) for name in {row["file"] for row in rows}}
    assert len(implants) > 10
    for row in rows:
        assert implants[row["file"]].lookup(parse_dotted(row["address"])) == parse_dotted(
            row["word"]
        )


PLA = ".i 2\n.o 1\n.p 2\n10 1\n01 1\n.e\n"
BLIF = ".model m\n.inputs a b\n.outputs y\n.names a b y\n10 1\n01 1\n.end\n"
AAG = "aag 5 2 0 1 3\n2\n4\n10\n6 2 4\n8 3 5\n10 7 9\n"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".pla", "Exclusive or\n" + PLA),
        (".pla", PLA.replace(".p 2", ".ilb a\nb\n.ob y\n.phase 0\n.p 3") + "11 1\n"),
        (".blif", BLIF.replace(".end", ".exdc\n.names a b y\n11 1\n.end")),
        (".blif", BLIF + ".model other\n.latch a b\n.end\n"),
        (".blif", BLIF.replace(".end", ".attr src x\n.names undriven unused\n1 1")),
        (".blif", BLIF.replace("b y", "b t").replace(".end", ".conn t y\n.end")),
        (".aag", AAG.replace("0 1 3", "0 1 3 0 0 0 0").rstrip()),
    ],
)
def test_quirks(suffix, text):
    assert words(suffix, text) == [0, 1, 1, 0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_however_it_was_saved(encoding):
    for suffix, text in (".pla", PLA), (".blif", BLIF), (".aag", AAG + "c\n"), (".dddmp", dddmp()):
        saved = (text + "# café\n").replace("\n", " \r\n\r\n").encode(encoding)
        assert words(suffix, saved) == words(suffix, text)


def test_a_constant_gets_one_address_bit():
    assert words(".aag", "aag 0 0 0 2 0\n0\n1\n") == [2, 2]
    assert words(".pla", ".i 0\n.o 1\n1\n") == [1, 1]


def test_a_deep_circuit_needs_no_recursion():
    chain = "".join(f".names n{k + 1} b n{k}\n01 1\n10 1\n" for k in range(5001))
    text = f".inputs n5001 b\n.outputs n0\n{chain}.end\n"
    assert words(".blif", text) == [0, 1, 1, 0]


MANY = " ".join(f"s{number}" for number in range(257))
REFUSALS = [
    (".pla", PLA.replace(".i 2", ".i 257"), ":1: it has 257 inputs"),
    (".pla", PLA.replace(".o 1", ".o " + "9" * 5000), ":2: it has 100,000,"),
    (".pla", PLA.replace(".i 2", ".i -2"), ":1: expected a number"),
    (".pla", PLA.replace(".p 2", ".p 999999999"), "promises 999,999,999 rows"),
    (".pla", PLA.replace("01 1\n.e\n", ""), "cut off"),
    (".pla", PLA.replace("10 1", "1 1"), ":4: the row does not have 2 inputs"),
    (".pla", PLA.replace("01 1", "0x 1"), ":5: 'x' has no meaning"),
    (".pla", PLA.replace(".p 2", ".type esop"), ":3: .type is 'esop'"),
    (".pla", ".mv 3 2 4\n", ":1: '.mv' is not supported"),
    (".pla", "", "lacks .i or .o"),
    (".blif", BLIF.replace(".inputs a b", f".inputs {MANY}"), ":2: it has 257 inputs"),
    (".blif", BLIF.replace(".outputs y", f".outputs {MANY}"), "it has 257 outputs"),
    (".blif", BLIF.replace(".end", ".latch y q 0\n.end"), ":7: the circuit has latches"),
    (".blif", BLIF.replace(".end", ".subckt half x=a\n.end"), ":7: .subckt is not read"),
    (".blif", BLIF.replace("a b y", "a y y"), ":4: a cycle: signal 'y'"),
    (".blif", BLIF.replace(".end", ".names p q\n1 1\n.names q p\n1 1\n.end"), "a cycle"),
    (".blif", BLIF.replace("a b y", "a c y"), ":4: nothing drives signal 'c'"),
    (".blif", BLIF.replace(".end", ".names y\n.end"), ":7: signal 'y' is defined twice"),
    (".blif", BLIF.replace("01 1", "01 0"), ":6: one table cannot have rows for both"),
    (".blif", BLIF[: BLIF.index("10 1")], "cut off"),
    (".blif", BLIF[: BLIF.index(" 1\n.end")], ":6: expected 2 of"),
    (".aag", "aag 257 257 0 1 0\n", ":1: it has 257 inputs"),
    (".aag", "aag 1 0 1 1 0\n2 3\n2\n", ":1: the circuit has latches"),
    (".aag", AAG.replace("0 1 3", "0 1 3 1"), ":1: it has properties"),
    (".aag", AAG.replace("6 2 4", "6 2 10"), "a cycle"),
    (".aag", AAG.replace("aag 5", "aag 6").replace("6 2 4", "6 2 12"), "12 is used but never"),
    (".aag", AAG.replace("8 3 5", "6 3 5"), ":6: literal 6 is defined twice"),
    (".aag", AAG.replace("0 1 3", "0 1 2"), "more follows the 2 gates"),
    (".aag", "aag 5 1 0 1 0\n10\n1", ":3: the file may be cut off within a number"),
    (".aig", "aig 2000000002 2 0 1 2000000000\n6\n", ":1: it promises 2,000,000,000 gates"),
    (".aig", "aig 3 2 0 1 1\n6\n\x07\x01", "literal 6 is damaged"),
    (".dddmp", dddmp().replace(".nsuppvars 2", ".nsuppvars 257"), ":6: it has 257 inputs"),
    (".dddmp", dddmp().replace(".nroots 2", ".nroots 257"), ":10: it has 257 outputs"),
    (".dddmp", dddmp().replace(".nnodes 3", ".nnodes 99999999999"), ":4: it promises"),
    (".dddmp", dddmp().replace("0 2 1", "0 3 1"), ":15: node 3 is used"),
    (".dddmp", dddmp().replace("0 2 1", "1 2 1"), ":15: node 3 tests a variable"),
    (".dddmp", dddmp().replace("-3 3", "-3 0"), ":11: node 0 is used"),
    (".dddmp", dddmp().replace("8 2", "2 2"), ":8: .permids has a negative or repeated"),
    (".dddmp", ".add\n" + dddmp(), ":1: it holds an ADD"),
]


@pytest.mark.parametrize(("suffix", "text", "cause"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_refusals_name_the_place_and_the_cause(suffix, text, cause):
    with pytest.raises(OlddogError) as refusal:
        words(suffix, text)
    message = str(refusal.value)
    assert message.startswith(f"f{suffix}") and cause in message
    assert "\n" not in message and len(message) < 200


@settings(max_examples=10)
@given(rng=seeds)
def test_a_cut_anywhere_is_refused_or_harmless(tmp_path_factory, rng):
    path = tmp_path_factory.getbasetemp() / "cut.dddmp"
    files = [(".pla", *random_pla(rng)), (".aig", *random_binary_aiger(rng))]
    files += [(".aag", *random_ascii_aiger(rng))]
    files += [(".dddmp", *oxidd_dddmp(rng, path, BCDDManager, ascii=rng.random() < 0.5))]
    for suffix, content, expected in files:
        for length in rng.choices(range(len(content)), k=20):
            try:
                found = words(suffix, content[:length])
            except OlddogError:
                continue
            assert found == expected


def test_a_refusal_leaves_the_output_file_alone(tmp_path):
    (tmp_path / "loop.blif").write_text(BLIF.replace("a b y", "a y y"))
    (tmp_path / "out.implant").write_bytes(b"precious")
    result = support.olddog("compile", "loop.blif", "-o", "out.implant", cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr == "olddog: loop.blif:4: a cycle: signal 'y' feeds itself\n"
    assert (tmp_path / "out.implant").read_bytes() == b"precious"


def test_a_manifest_gives_the_bits_fields(tmp_path):
    (tmp_path / "gate.blif").write_text(BLIF.replace("01 1\n", ""))
    manifest = (
        'logic = "gate.blif"\n[inputs]\nb = {bits = 1}\na = {bits = 1}\n[outputs]\ny = {bits = 1}'
    )
    (tmp_path / "gate.toml").write_text(manifest)
    implant = olddog.compile(tmp_path / "gate.toml")
    assert [implant.ask(a=1, b=0), implant.ask(a=0, b=1)] == [{"y": 1}, {"y": 0}]
    (tmp_path / "gate.toml").write_text(manifest.replace("b = {bits = 1}", "b = {bits = 2}"))
    with pytest.raises(OlddogError, match="has 2 input and 1 output bits, but the fields take 3"):
        olddog.compile(tmp_path / "gate.toml")
