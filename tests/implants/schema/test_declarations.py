"""What a table's owner can declare: as keywords, in a manifest and in the file."""

import datetime
from dataclasses import replace

import numpy as np
import pytest

import olddog
from olddog import OlddogError, QueryError
from olddog_implants.file_format import implant_from_bytes, implant_to_bytes
from olddog_implants.schema.declarations import Declarations

ROWS = """\
country,fragile,extras,weight,day,price
DE,no,-signed,<5,>=2025-01-01,4.90
DE,*,signed,<5,*,6.90
DE|IT,yes,"insured, -signed",*,*,9.50
"15"" box",*,*,*,*,0.50
"""
DECLARED = {
    "aliases": {
        "Country": {"de": ["Germany", "BRD"], "IT": "Italy,Italy\\, the"},
        "fragile": {"no": ["sturdy"]},
        "extras": {"signed": ["recorded"]},
    },
    "units": {"weight": "kg", "price": "€"},
    "defaults": {"fragile": "sturdy", "day": datetime.date(2026, 1, 1)},
    "locale": "en-GB",
    "say": "{{{ Weight }}} kg to {country}: €{price}",
}
MANIFEST = """\
table = "doors.csv"
say = "Go to {next}."

[inputs]
room = { bits = 1, names = "rooms" }
[outputs]
next = { bits = 1, names = "rooms" }
[names.rooms]
Hall = 0
Cellar = 1
[aliases.room]
Hall = ["lobby"]
[defaults]
room = "Hall"
"""


@pytest.fixture
def build(tmp_path):
    path = tmp_path / "rates.csv"
    path.write_text(ROWS, "utf-8")
    return lambda **declared: olddog.compile(path, outputs="price", **declared)


@pytest.fixture
def doors(tmp_path):
    (tmp_path / "doors.csv").write_text("room,next\nHall,Cellar\nCellar,Hall\n")
    (tmp_path / "doors.toml").write_text(MANIFEST)
    return tmp_path / "doors.toml"


def test_fields_and_names_are_stored_as_the_schema_spells_them(build):
    declarations = build(**DECLARED).declarations
    assert declarations.aliases["country"] == {
        "DE": ("Germany", "BRD"),
        "IT": ("Italy", "Italy, the"),
    }
    assert declarations.defaults == {"fragile": "no", "day": "2026-01-01"}


def test_ask_applies_aliases_and_defaults(build):
    rates = build(**DECLARED)
    assert rates.ask(country="germany", weight=1) == {"price": "4.90"}
    assert rates.ask(country="BRD", weight=1, extras=["insured", "Recorded"]) == {"price": "6.90"}
    insured = {"weight": 1, "extras": ["insured"], "fragile": "yes"}
    assert rates.ask(country="Italy, the", **insured) == {"price": "9.50"}


def test_a_default_stands_in_only_for_its_own_input_and_only_if_left_out(build):
    rates = build(**DECLARED)
    with pytest.raises(QueryError, match="!name"):
        rates.ask(country="DE", weight=1, fragile="very")
    with pytest.raises(QueryError, match="'weight' is missing"):
        rates.ask(country="DE")


def test_a_default_is_escaped_as_in_a_query(build):
    rates = build(defaults={"country": '15\\" box', "extras": ["signed"], "weight": 900})
    rates = implant_from_bytes(implant_to_bytes(rates))
    assert rates.ask(fragile="no", day="2025-01-01") == {"price": "0.50"}


def test_values_in_a_sentence_stay_text(build):
    declarations = build(**DECLARED).declarations
    values = {"weight": "2", "country": "{price} \\1", "price": "4.90"}
    assert declarations.sentence(values) == "{2} kg to {price} \\1: €4.90"
    assert declarations.sentence({"price": "4.90"}) is None
    assert Declarations().sentence(values) is None


def test_the_file_keeps_them_and_is_otherwise_the_same(build):
    plain, declared = implant_to_bytes(build()), build(**DECLARED)
    assert implant_from_bytes(implant_to_bytes(declared)).declarations == declared.declarations
    assert b"declarations" not in plain
    assert implant_to_bytes(replace(declared, declarations=Declarations())) == plain


def test_a_file_whose_declarations_do_not_fit_is_refused(build):
    altered = replace(build(), declarations=Declarations(defaults={"country": "Mars"}))
    with pytest.raises(OlddogError, match="not a valid implant: the default of 'country'"):
        implant_from_bytes(implant_to_bytes(altered))


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"aliases": {"contry": {}}}, "no field 'contry' (did you mean 'country'?)"),
        ({"aliases": {"country": {"ES": "Spain"}}}, "'ES' is not one of its names"),
        ({"aliases": {"country": {"DE": "it"}}}, "already the name 'IT'"),
        ({"aliases": {"country": {"DE": "x", "IT": "X"}}}, "already an alias of 'DE'"),
        ({"aliases": {"country": {"DE": "a;b"}}}, "holds ;, which the language reserves"),
        ({"aliases": {"country": {"DE": "?"}}}, "the language reserves '?'"),
        ({"aliases": {"country": {"DE": "a,"}}}, "cannot be blank"),
        ({"aliases": {"country": {"DE": [49]}}}, "each of them text"),
        ({"aliases": {"country": ["DE"]}}, "must map each name"),
        ({"aliases": {"extras": {"signed": "None"}}}, "the language reserves 'None'"),
        ({"aliases": {"extras": {"signed": ["a, b"]}}}, "holds a comma"),
        ({"aliases": {"weight": {"1": "one"}}}, "only names and flags have aliases"),
        ({"units": {"country": "kg"}}, "only a number has a unit, and it holds names"),
        ({"units": {"day": "d"}}, "it holds dates"),
        ({"units": {"weight": " "}}, "not blank"),
        ({"units": "kg"}, "units must map fields' names"),
        ({"defaults": {"price": "4.90"}}, "only an input has a default"),
        ({"defaults": {"country": "ES"}}, "'ES' is not among the country"),
        ({"defaults": {"country": "DE; weight: 1"}}, "which the language reserves"),
        ({"defaults": {"weight": 1.5}}, "finer than steps of 1"),
        ({"defaults": {"extras": None}}, "must be one of its values"),
        ({"locale": "xx_YY"}, "the locale 'xx_YY' is not known"),
        ({"locale": "no such/place"}, "is not known"),
        ({"say": "{cost}"}, "'{cost}' names no field"),
        ({"say": "{price.real}"}, "names no field"),
        ({"say": "{price:>9}"}, "names no field"),
        ({"say": "{}"}, "names no field"),
        ({"say": "{price"}, "a lone { must be doubled"),
        ({"say": "one\ntwo"}, "holds a line end"),
    ],
)
def test_a_refusal_names_its_cause(build, declared, cause):
    with pytest.raises(OlddogError) as refusal:
        build(**declared)
    assert cause in str(refusal.value)


def test_keywords_add_to_a_manifest(doors):
    assert olddog.compile(doors).ask() == {"next": "Cellar"}
    more = olddog.compile(doors, aliases={"room": {"Hall": "foyer"}}, defaults={"room": "Cellar"})
    assert more.declarations == Declarations(
        {"room": {"Hall": ("lobby", "foyer")}}, defaults={"room": "Cellar"}, say="Go to {next}."
    )


def test_a_manifest_is_refused_with_the_line(doors):
    doors.write_text(MANIFEST.replace('room = "Hall"', 'room = "Attic"'))
    with pytest.raises(OlddogError, match=r"doors\.toml:14: the default of 'room'"):
        olddog.compile(doors)


def test_other_kinds_of_source_take_them():
    tutorial = olddog.compile("tutorial", aliases={"items": {"Missiles": "rockets"}})
    assert tutorial.ask(room="Flyway", items=["rockets"])["next"] == "Bomb Torizo"
    assert olddog.compile(np.arange(4), locale="de").declarations.locale == "de"
