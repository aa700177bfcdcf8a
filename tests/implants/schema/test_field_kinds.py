"""Times, digit prefixes, unlisted names, several results, and letter case in every script."""

import datetime
import struct
from decimal import Decimal
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import olddog
from olddog_implants.audit.diff.diff import compare
from olddog_implants.file_format import implant_from_bytes, implant_to_bytes
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.results import answer, parse_list, spell_list
from olddog_implants.schema.scale import Scale
from olddog_implants.schema.terms import parse_terms
from tests.support.sockets import Cubes, code_of, declared

STRINGS = sorted("".join(digits) for n in (1, 2, 3) for digits in product("0123456789", repeat=n))


def names(*listed, **options):
    codes = {name: code for code, name in enumerate(listed)}
    return Field("x", 4, Vocabulary("x", codes), **options)


def ruled(field, *rules):
    return olddog.compile(Cubes("rules", Schema([field], [Field("y", 4)]), rules))


def changes(old, new):
    found = compare(old, new, examples=1, node_limit=1 << 16)
    return found.altered, found.added, found.removed, [each.query for each in found.examples]


def test_strings_with_one_prefix_are_one_range_of_codes():
    scale = Scale(prefix=3)
    codes = {string: scale.steps(string) for string in STRINGS}
    assert list(codes.values()) == sorted(set(codes.values()))
    assert [scale.spell(code) for code in codes.values()] == STRINGS
    for prefix in STRINGS[::7]:
        first, last = scale.prefix_span(prefix)
        inside = [string for string, code in codes.items() if first <= code <= last]
        assert inside == [string for string in STRINGS if string.startswith(prefix)]
        assert all(scale.spell(code).startswith(prefix) for code in range(first, last + 1))
    spellable = set(codes.values())
    assert all(scale.count(code, code) == (code in spellable) for code in range(1 << 12))


@given(st.lists(st.text('a," none\\;', max_size=5), max_size=4))
def test_a_list_of_results_is_read_back(items):
    assert parse_list(spell_list(items)) == items


def test_several_results_are_a_list_of_dicts():
    def lists(name, each, *items):
        return Field(name, 1, Vocabulary(name, {"none": 0, spell_list(items): 1}), each=each)

    outputs = [lists("fee", "number", "1.50", "-2"), lists("plan", "name", "a, b", "none")]
    schema = Schema([Field("n", 1)], [*outputs, lists("day", "date", "2030-01-02", "")])
    assert answer(schema, 0) == []
    assert answer(schema, 7) == [
        {"fee": Decimal("1.50"), "plan": "a, b", "day": datetime.date(2030, 1, 2)},
        {"fee": -2, "plan": "none", "day": ""},
    ]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("Ko\u0308ln", "Köln"),
        ("кИїВ", "Київ"),
        ("ΒΌΛΟΣ", "Βόλος"),
        ("βόλοσ", "Βόλος"),
        ("GIESSEN", "Gießen"),
        ("istanbul", "İstanbul"),
        ("DİYARBAKIR", "Diyarbakır"),
        ("äö", None),
        ("Koln", None),
    ],
)
def test_the_host_matches_names_in_any_case_and_normal_form(spelling, name):
    listed = ["Köln", "Київ", "Βόλος", "Gießen", "İstanbul", "Diyarbakır", "Äö", "ÄÖ"]
    implant = code_of(names(*listed))
    if name:
        assert implant.ask(a=0, x=spelling)["code"] == listed.index(name)
    else:
        with pytest.raises(olddog.QueryError, match="is not among"):
            implant.ask(a=0, x=spelling)


def test_fields_and_aliases_are_matched_likewise():
    assert parse_terms([Field("Größe", 4)], "GRO\u0308SSE: 3") == 3
    implant = declared(code_of(names("a", "b")), aliases={"x": {"b": ["Ёлка"]}})
    assert implant.ask(a=0, x="ёЛкА")["code"] == 1


def test_an_ambiguous_spelling_is_not_an_unlisted_name():
    implant = code_of(names("Äö", "ÄÖ", "other", unlisted=2))
    assert implant.ask(a=0, x="Peru")["code"] == 2
    with pytest.raises(olddog.QueryError):
        implant.ask(a=0, x="äö")


@pytest.mark.parametrize(
    "schema",
    [
        Schema([Field("x", 11, scale=Scale(time=60))], [Field("y", 1)]),
        Schema([Field("x", 8, scale=Scale(prefix=2))], [Field("y", 1)]),
        Schema([names("other", unlisted=0)], [Field("y", 1)]),
        Schema([Field("y", 1)], [names("none", each="name")]),
    ],
)
def test_each_new_kind_is_saved_in_format_2(schema):
    data = implant_to_bytes(olddog.compile(Cubes("kinds", schema, [(0, 0, 0)])))
    assert struct.unpack_from("<I", data, 8) == (2,)
    assert implant_from_bytes(data).schema == schema


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (Field("x", 12, scale=Scale(time=60)), "takes 11 bits"),
        (Field("x", 11, scale=Scale(time=30)), "steps of 60 seconds or of 1"),
        (Field("x", 11, scale=Scale(time=60, open_above=True)), "no places"),
        (Field("x", 128, scale=Scale(prefix=33)), "1 to 32 digits"),
        (Field("x", 4, unlisted=0), "only a field of names"),
        (names("a", unlisted=16), "cannot have the code 16"),
        (names("a", each="name"), "no input does"),
    ],
)
def test_a_field_that_makes_no_sense_is_refused(field, cause):
    with pytest.raises(olddog.OlddogError, match=cause):
        Schema([field], [Field("y", 1)])


def test_diff_lines_up_prefixes_of_different_lengths():
    old = ruled(Field("x", 4, scale=Scale(prefix=1)), (0xF, 5, 1))
    new = ruled(Field("x", 12, scale=Scale(prefix=3)), (0xFF0, 0x510, 2), (0xF00, 0x500, 1))
    assert changes(old, new) == changes(new, old) == (11, 0, 0, ["x: 50"])


def test_diff_lines_up_minutes_and_seconds():
    minutes = ruled(Field("x", 11, scale=Scale(time=60)), (0, 0, 1))
    seconds = ruled(Field("x", 17, scale=Scale(time=1)), (0x1FFFF, 120, 2), (0, 0, 1))
    assert changes(minutes, seconds) == (1, 1440 * 59, 0, ["x: 00:02:00"])


def test_diff_gives_a_name_that_one_side_lacks_the_answer_of_unlisted_names():
    old = ruled(names("other", "DE", "FR", unlisted=0), (15, 1, 3), (15, 2, 9), (0, 0, 9))
    new = ruled(names("other", "DE", "PE", unlisted=0), (15, 1, 3), (15, 2, 7), (0, 0, 9))
    assert changes(old, new) == changes(new, old) == (1, 0, 0, ["x: PE"])
