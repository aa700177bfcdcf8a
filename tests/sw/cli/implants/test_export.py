"""`olddog export`"""

import math
import random

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olddog
from olddog.onnx_export.implant_to_network import implant_to_network
from olddog.onnx_export.implant_to_walk import implant_to_walk
from olddog_implants.schema.fields import Field, Schema
from olddog_sim.onnx_core.builder import open_session
from tests import support
from tests.support.sockets import Cubes
from tests.support.wide_implants import telling_addresses, wide_cubes

LINEAR = {"Add", "Sub", "Mul", "MatMul", "ReduceSum"}
WIRING = {"Gather", "Concat", "Transpose", "Squeeze", "Unsqueeze", "Identity"}


def anywhere_in_their_orthants(addresses, bits):
    random = np.random.default_rng(0)
    shape = len(addresses), bits
    above = random.choice([1e-45, 0.3, 1, 7e37, np.inf], shape)
    others = random.choice([0, -0.0, -1e-45, -1, -np.inf], shape)
    is_set = [[int(address) >> bit & 1 for bit in range(bits)] for address in addresses]
    return np.where(is_set, above, others).astype("f4")


def words(y):
    assert y.dtype == np.float32 and set(np.unique(y)) <= {0, 1}
    return [sum(1 << int(bit) for bit in np.flatnonzero(row)) for row in y]


@pytest.mark.parametrize("convert", [implant_to_network, implant_to_walk])
@settings(max_examples=40)
@given(seed=st.integers(0, 2**64), inputs=st.integers(1, 32), outputs=st.integers(1, 32))
def test_random_tables(convert, seed, inputs, outputs):
    rng = random.Random(seed)
    bits = rng.getrandbits
    rules = [
        (bits(inputs) & bits(inputs), bits(inputs), bits(outputs)) for _ in range(rng.randint(0, 8))
    ]
    schema = Schema([Field("key", inputs)], [Field("value", outputs)])
    table = Cubes("table", schema, rules, rng.sample(range(inputs), inputs))
    addresses = [bits(inputs) for _ in range(50)] + [rule[1] for rule in rules]
    session = open_session(convert(olddog.compile(table), covered=True))
    y, covered = session.run(None, {"x": anywhere_in_their_orthants(addresses, inputs)})
    assert y.shape == (len(addresses), outputs)
    assert words(y) == [table.word(address) or 0 for address in addresses]
    assert words(covered) == [table.word(address) is not None for address in addresses]


@pytest.mark.parametrize("convert", [implant_to_network, implant_to_walk])
@pytest.mark.parametrize(("inputs", "outputs"), [(256, 256), (70, 5), (9, 33), (9, 63), (9, 64)])
def test_wide_tables(convert, inputs, outputs):
    table = wide_cubes(inputs, outputs)
    addresses = telling_addresses(table)
    session = open_session(convert(olddog.compile(table), covered=True))
    y, covered = session.run(None, {"x": anywhere_in_their_orthants(addresses, inputs)})
    assert words(y) == [table.word(address) or 0 for address in addresses]
    assert words(covered) == [table.word(address) is not None for address in addresses]
    assert set(words(covered)) == {0, 1}


@pytest.mark.parametrize("form", ["network", "table"])
def test_zebes(tmp_path, form):
    path = tmp_path / "zebes.onnx"
    result = support.olddog("export", "zebes", "-o", path, "--form", form)
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    parameters = sum(math.prod(tensor.dims) for tensor in model.graph.initializer)
    assert f" {parameters:,} parameters" in result.stdout and parameters <= 5_000_000

    # Few random inventories are poor enough to take the deep paths.
    random = np.random.default_rng(1)
    addresses = random.integers(1 << 32, size=2000)
    addresses[:1000] &= random.integers(1 << 22, size=1000) | 0xFFC00000
    session = open_session(model)
    [y] = session.run(None, {"x": anywhere_in_their_orthants(addresses, 32)})
    assert words(y) == olddog.Implant.load("zebes").lookup(addresses).tolist()
    assert session.run(None, {"x": np.zeros((0, 32), np.float32)})[0].shape == (0, 32)


def test_the_network_is_linear_layers_and_relus_with_fixed_wiring():
    graph = implant_to_network(olddog.Implant.load("zebes")).graph
    constants = {tensor.name for tensor in graph.initializer}
    assert {node.op_type for node in graph.node} <= LINEAR | WIRING | {"Relu", "Sign"}
    for node in graph.node:
        assert node.op_type not in ("Gather", "Mul", "MatMul") or node.input[1] in constants


def test_a_rom_is_named_after_its_file_and_says_where_its_fields_are(tmp_path):
    schema = Schema([Field("größe", 3), Field("key", 1)], [Field("value", 5)])
    olddog.compile(Cubes("a */ `table", schema, [(1, 1, 9)])).save(tmp_path / "t.implant")
    path = tmp_path / "2 größen.v"
    result = support.olddog("export", tmp_path / "t.implant", "-o", path, "--covered", "--lanes", 2)
    assert result.stdout.endswith("i_payload[7:0] to o_payload[11:0] in 10 clocks\n")
    lines = path.read_text(encoding="ascii").splitlines()
    assert lines[0].startswith('// The implant "a */ `table" ')
    assert [line.removeprefix("//   ") for line in lines[4:10]] == [
        r'i_payload[3:1] is "gr\u00f6\u00dfe"',
        'i_payload[0:0] is "key"',
        "o_payload[11:11] is covered",
        'o_payload[10:6] is "value"',
        "o_payload[5:5] is covered",
        'o_payload[4:0] is "value"',
    ]
    assert any(line.startswith("module olddog_2_gr__en(") for line in lines)


@pytest.mark.parametrize(
    ("arguments", "name", "cause"),
    [
        ("tutorial --form table", "rom.v", "--form is for FILE.onnx"),
        ("tutorial --lanes 2", "old.onnx", "--lanes is for FILE.v"),
        ("tutorial", "rules.csv", "must end in .onnx or .v"),
        ("no-such-implant", "rom.v", "no-such-implant"),
        ("no-such-implant", "old.onnx", "no-such-implant"),
    ],
)
def test_a_refusal_overwrites_nothing(tmp_path, arguments, name, cause):
    (tmp_path / name).write_text("old")
    result = support.olddog("export", *arguments.split(), "-o", tmp_path / name)
    assert (result.returncode, (tmp_path / name).read_text()) == (2, "old")
    assert cause in result.stderr
