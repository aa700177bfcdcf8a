"""Words, names, scales and fields: from the text of a query to a word, and back."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from olddog_implants.errors import OlddogError, QueryError
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.notation import dotted, escape, parse_word, split_unescaped, unescape
from olddog_implants.schema.scale import Scale
from olddog_implants.schema.terms import parse_terms, spell_terms

ROOMS = Vocabulary("rooms", {"Pit Room": 1, 'a;b "⟦c⟧"': 2, "Élan: vital": 3})
ITEMS = Vocabulary("items", {"Morph Ball": 1, "x,y": 2}, flags=True)
NUMBER = Field("n", 4)
SCHEMA = Schema([Field("room", 2, ROOMS), Field("items", 2, ITEMS), NUMBER], [NUMBER])
CENTS = Scale(places=2, minimum=-100)
DAYS = Scale(date=True, minimum=datetime.date(2024, 1, 1).toordinal())


@given(st.integers(0, 2**32 - 1))
def test_words_read_back(word):
    assert parse_word(dotted(word)) == parse_word(f" {word} ") == word


@pytest.mark.parametrize(
    "text", ["", "1.2.3", "1.2.3.256", "0001.2.3.4", "-1", "4294967296", "٣", "1_0", "9" * 5000]
)
def test_what_is_no_word(text):
    with pytest.raises(OlddogError, match="is not a word"):
        parse_word(text)


@given(st.lists(st.text('ab\\";,⟦⟩ '), min_size=1))
def test_escaped_names_survive_a_list(names):
    text = ",".join(escape(name, flag=True) for name in names)
    assert [unescape(piece) for piece in split_unescaped(text, ",")] == names


def test_fields_are_packed_from_the_most_significant():
    assert [field.shift for field in SCHEMA.inputs] == [6, 4, 0]
    assert (SCHEMA.input_bits, SCHEMA.output_bits, SCHEMA.vocabularies) == (8, 4, (ROOMS, ITEMS))


def test_every_named_word_reads_back():
    for word in range(1 << 6, 1 << 8):
        assert parse_terms(SCHEMA.inputs, spell_terms(SCHEMA.inputs, word)) == word


def test_spelling():
    assert spell_terms(SCHEMA.inputs, 0) == "room: 0; items: none; n: 0"
    assert spell_terms(SCHEMA.inputs, 0b10_11_0101) == (
        r"room: a\;b \"\⟦c\⟧\"; items: Morph Ball, x\,y; n: 5"
    )


@pytest.mark.parametrize(
    "text",
    [
        "room: Pit Room; n: 7",
        "N:007;ROOM:`pitroom`;items:",
        "items: None; n: 0.0.0.7; room: Pit\tRoom",
    ],
)
def test_order_case_and_blanks_do_not_matter(text):
    assert parse_terms(SCHEMA.inputs, text) == 0b01_00_0111


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("room: Pit Room", "!field"),
        ("room: Pit Room; n: 1; n: 1", "!field"),
        ("Pit Room", "!field"),
        ("size: 1; room: Attic", "!field"),
        ("room: Attic; size: 1", "!name"),
        ("room: elan: vital; n: 1", "!name"),
        ("items: Morph Ball, Bombs", "!name"),
        ("n: 16", "!range"),
        ("n: -1", "!syntax"),
        ("n: 1.5", "!syntax"),
    ],
)
def test_the_first_fault_wins(text, fault):
    with pytest.raises(QueryError) as caught:
        parse_terms(SCHEMA.inputs, text)
    assert caught.value.fault == fault


@pytest.mark.parametrize(
    ("scale", "text", "expected"),
    [
        (CENTS, "-1", 0),
        (CENTS, "-0.05", 95),
        (CENTS, "+1.5500", 255),
        (CENTS, "1.56", "!range"),
        (CENTS, "-1.01", "!range"),
        (CENTS, "0.001", "!range"),
        (CENTS, "1e2", "!syntax"),
        (Scale(open_above=True), "9" * 5000, 255),
        (Scale(open_above=True), "-1", "!range"),
        (Scale(open_below=True), "-1", 0),
        (DAYS, "2024-02-29", 59),
        (DAYS, "2024-02-30", "!range"),
        (DAYS, "2024-2-1", "!syntax"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_scales(scale, text, expected):
    try:
        assert scale.code(text, 8) == expected
    except QueryError as error:
        assert error.fault == expected


@pytest.mark.parametrize("scale", [CENTS, DAYS, Scale(minimum=-7)])
def test_every_step_reads_back(scale):
    assert all(scale.code(scale.spell(scale.minimum + code), 8) == code for code in range(256))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Vocabulary("v", {"A b": 1, "ab": 2}), "differ only in letter case or blanks"),
        (lambda: Vocabulary("v", {"a": 1, "b": 1}), "share a code"),
        (lambda: Vocabulary("v", {" ": 1}), "cannot be blank"),
        (lambda: Vocabulary("v", {"a\nb": 1}), "line end"),
        (lambda: Vocabulary("v", {"a": 3}, flags=True), "cannot have the code 3"),
        (lambda: Vocabulary("v", {"None": 1}, flags=True), "means no flags"),
        (lambda: Schema([], [NUMBER]), "at least one field"),
        (lambda: Schema([NUMBER, NUMBER], [NUMBER]), "given twice"),
        (
            lambda: Schema([NUMBER, Field("m", 125), Field("k", 128)], [NUMBER]),
            r"take 257 bits, and the limit is 256; the widest are k \(128\), m \(125\)",
        ),
        (lambda: Schema([Field("m", 129)], [NUMBER]), "has 129 bits"),
        (lambda: Schema([Field("m", 0)], [NUMBER]), "has 0 bits"),
        (lambda: Schema([Field("m", 1, ROOMS)], [NUMBER]), "does not fit"),
        (lambda: Schema([Field("m", 2, ROOMS, CENTS)], [NUMBER]), "both a number and a name"),
        (lambda: Schema([Field("m", 30, scale=DAYS)], [NUMBER]), "9999-12-31"),
    ],
)
def test_schemas_that_a_socket_could_not_use_are_refused(build, cause):
    with pytest.raises(OlddogError, match=cause):
        build()
