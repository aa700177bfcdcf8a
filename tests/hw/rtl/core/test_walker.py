"""The walker against the host's lookups, at one node a clock."""

import random

import cocotb

import olddog
from olddog_hw.rtl.core.walker import Walker
from olddog_implants.diagram.diagram import TERMINAL
from olddog_implants.schema.fields import Field, Schema
from tests.support.benches.core_bench import pack_node
from tests.support.benches.running import WORD, Bins, drive, reset, run_bench, settle, tick
from tests.support.sockets import Cubes, constant, tutorial


def test_walker(tmp_path):
    run_bench(__name__, Walker, tmp_path)


async def walk(dut, node_at, address, root, single=False):
    """Gives the toggles, and the nodes that the walker asked for, the last being where it ended.

    It must ask on every clock and be done on the next, so a node takes exactly a clock.
    """
    drive(dut, start=1, single=single, address=address, root=root)
    asked = []
    await settle()
    while dut.nodes_enable.value:
        assert not dut.done.value and len(asked) <= 32
        asked.append(int(dut.nodes_index.value))
        await tick(dut)
        drive(dut, nodes_data=node_at(asked[-1]), start=0, single=random.getrandbits(1))
        drive(dut, address=random.getrandbits(32), root=random.getrandbits(26))
        await settle()
        assert dut.busy.value
    assert dut.done.value and dut.node.value == asked[-1]
    toggles = int(dut.toggles.value)
    await tick(dut)
    for _ in range(random.randrange(3)):
        drive(dut, nodes_data=random.getrandbits(90))
        await settle()
        assert not (dut.busy.value or dut.done.value or dut.nodes_enable.value)
        assert dut.toggles.value == toggles and dut.node.value == asked[-1]
        await tick(dut)
    return toggles, asked


def memory_of(diagram):
    columns = diagram.toggle, diagram.bit, diagram.low, diagram.high
    # What stands at the terminal's place must not matter.
    return lambda n: pack_node(*(each[n] for each in columns)) if n else random.getrandbits(90)


def path_of(diagram, address):
    path = [diagram.root]
    while (node := path[-1]) != TERMINAL:
        children = diagram.high if address >> int(diagram.bit[node]) & 1 else diagram.low
        path.append(int(children[node]))
    return path


def random_table():
    """The implant, and addresses that its rules cover or nearly cover."""
    masks = [WORD, *(random.getrandbits(32) & random.getrandbits(32) for _ in range(4))]
    rules = [(mask, random.getrandbits(32), random.getrandbits(32)) for mask in masks]
    schema = Schema([Field("key", 32)], [Field("value", 32)])
    implant = olddog.compile(Cubes("table", schema, rules, random.sample(range(32), 32)))
    flips = [0, *(1 << bit for bit in random.sample(range(32), 5))]
    return implant, [pattern ^ flip for _, pattern, _ in rules for flip in flips]


@cocotb.test()
async def walks_give_what_the_host_looks_up(dut):
    await reset(dut)
    bins = Bins(["covered", "not covered", "0 nodes", "32 nodes"])
    known = [tutorial(), constant("flat", 8, 7)]
    cases = [(each, [random.getrandbits(32) for _ in range(20)]) for each in known]
    for implant, addresses in [*cases, *(random_table() for _ in range(6))]:
        diagram = implant.diagram
        for address in addresses:
            toggles, asked = await walk(dut, memory_of(diagram), address, diagram.root)
            covered, word = divmod(toggles ^ diagram.root_toggle, 1 << 32)
            assert (word, covered) == diagram.read(address)
            assert asked == path_of(diagram, address)
            bins.hit("covered" if covered else "not covered")
            bins.hit(f"{len(asked) - 1} nodes")
    bins.check()


@cocotb.test()
async def a_single_step_takes_one_edge(dut):
    await reset(dut)
    for _ in range(200):
        toggle, bit, low, high, address = (random.getrandbits(n) for n in (33, 5, 26, 26, 32))
        root, node = random.randrange(1, 1 << 26), pack_node(toggle, bit, low, high)
        toggles, asked = await walk(dut, {root: node, low: 0, high: 0}.get, address, root, True)
        expected = (toggle, [root, high]) if address >> bit & 1 else (0, [root, low])
        assert (toggles, asked) == expected and dut["bit"].value == bit


@cocotb.test()
async def a_loop_in_memory_ends_after_32_nodes(dut):
    await reset(dut)
    _, asked = await walk(dut, lambda _: pack_node(1, 0, 5, 5), address=0, root=5)
    assert asked == [5] * 33
