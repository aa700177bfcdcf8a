import importlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oxidd.bcdd import BCDDManager
from oxidd.bdd import BDDManager
from oxidd.zbdd import ZBDDManager

import olddog
from olddog import OlddogError
from olddog_implants.file_format import implant_to_bytes
from olddog_implants.schema.fields import Field, Vocabulary

NAMES = ["q", "c", "z", "a"]


def variables_of(library):
    """Four variables, declared as in NAMES and then put in another order."""
    if library.startswith("dd."):
        pytest.importorskip(library)
        module = importlib.import_module(library)
        manager = module.BDD()
        manager.declare(*NAMES)
        module.reorder(manager, {"z": 0, "q": 1, "a": 2, "c": 3})
        return [manager.var(name) for name in NAMES]
    manager = {"bcdd": BCDDManager, "bdd": BDDManager, "zbdd": ZBDDManager}[library](999, 99, 1)
    manager.add_named_vars(NAMES)
    manager.set_var_order([2, 0, 3, 1])
    return [manager.var(number) for number in range(4)]


def function(q, c, z, a):
    return [q & ~c | z & a, ~(c | a & ~z), q & ~q, q | ~q]


def table(implant):
    return implant.lookup(np.arange(1 << implant.schema.input_bits)).tolist()


def expected(places):
    """The words, if variable k is address bit `places[k]`."""
    results = (function(*(address >> at & 1 for at in places)) for address in range(16))
    return [sum((bit & 1) << k for k, bit in enumerate(bits)) for bits in results]


@pytest.mark.parametrize("library", ["dd.autoref", "dd.cudd", "bcdd", "bdd"])
def test_live_bdds(library):
    q, c, z, a = variables = variables_of(library)
    roots = function(*variables)
    assert table(olddog.compile(roots)) == expected([0, 1, 2, 3])
    assert table(olddog.compile(roots, variables=["a", "q", "c", "z"])) == expected([1, 2, 3, 0])
    assert table(olddog.compile(~c & z, variables=["z", "c"])) == [0, 1, 0, 0]

    fields = {"inputs": [Field("x", 2), Field("y", 2)], "outputs": [Field("out", 4)]}
    partial = olddog.compile(roots, covered=q | a, name="partial", **fields)
    assert (partial.facts, partial.lookup(0), partial.ask(x=0, y=1)) == (12, 0, {"out": 11})

    for options, cause in [
        ({"variables": ["q", "c", "z"]}, "not among the variables"),
        ({"variables": [*NAMES, "w"]}, "no variable 'w'"),
        ({"variables": [*NAMES, "q"]}, "twice"),
        ({"covered": variables_of(library)[0]}, "one manager"),
        ({"inputs": [Field("x", 3)]}, "has 4 input"),
        ({"inputs": "x"}, "list of fields"),
    ]:
        with pytest.raises(OlddogError, match=cause):
            olddog.compile(roots, **options)
    with pytest.raises(OlddogError, match="260 BDDs"):
        olddog.compile(roots * 65)


def test_too_many_variables_need_a_choice():
    manager = BCDDManager(999, 99, 1)
    manager.add_vars(300)
    root = manager.var(39) & ~manager.var(3)
    with pytest.raises(OlddogError, match="300 variables"):
        olddog.compile(root)
    assert table(olddog.compile(root, variables=[39, 3])) == [0, 1, 0, 0]


def test_what_is_no_bdd_is_refused():
    for source, cause in [([], "empty"), ([1, 2], "cannot compile"), (None, "cannot compile")]:
        with pytest.raises(OlddogError, match=cause):
            olddog.compile(source)
    manager = ZBDDManager(999, 99, 1)
    manager.add_vars(2)
    with pytest.raises(OlddogError, match="zero-suppressed"):
        olddog.compile(manager.var(0))


@settings(max_examples=30)
@given(st.lists(st.none() | st.integers(0, 3) | st.integers(0, 2**32 - 1), min_size=1, max_size=70))
def test_a_table_covers_its_entries_and_nothing_else(entries):
    array = np.ma.array([e or 0 for e in entries], mask=[e is None for e in entries])
    implant = olddog.compile(array)
    padded = entries + [None] * ((1 << implant.schema.input_bits) - len(entries))
    readings = [implant.diagram.read(address) for address in range(len(padded))]
    assert readings == [(entry or 0, entry is not None) for entry in padded]


def test_each_axis_is_a_field():
    array = np.arange(15, dtype=np.int8).reshape(5, 3).T
    implant = olddog.compile(array)
    assert (implant.facts, implant.ask(axis0=2, axis1=4)) == (15, {"data": 14})
    same = olddog.compile(np.ascontiguousarray(array, ">u8"))
    assert implant_to_bytes(same) == implant_to_bytes(implant)
    verdicts = Vocabulary("verdicts", {"no": 0, "yes": 1})
    named = olddog.compile(
        array > 6, inputs=[Field("a", 4), Field("b", 3)], outputs=[Field("big", 1, verdicts)]
    )
    assert [named.ask(a=0, b=2), named.ask(a=1, b=2)] == [{"big": "no"}, {"big": "yes"}]


@pytest.mark.parametrize(
    ("array", "options", "cause"),
    [
        (np.array([1.0]), {}, "must hold integers"),
        (np.array([-1]), {}, "holds -1"),
        (np.array([1 << 32]), {"outputs": [Field("y", 32)]}, "holds 4294967296"),
        (np.zeros((3, 0), int), {}, "an axis and an entry"),
        (np.broadcast_to(0, 1 << 40), {}, "take 40 bits"),
        (np.arange(9), {"outputs": [Field("y", 3)]}, "does not fit"),
        (np.arange(9), {"inputs": [Field("x", 3)]}, "needs inputs of"),
        (np.arange(9), {"covered": True}, "mask its entries"),
    ],
)
def test_wrong_tables_are_refused(array, options, cause):
    with pytest.raises(OlddogError, match=cause):
        olddog.compile(array, **options)
