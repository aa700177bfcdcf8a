"""Small tables, and a conversation about them that needs no model and no socket."""

import datetime
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import pytest

import olddog
from olddog.evidence import wording
from olddog.evidence.interpreter import Context, Interpreter, Understanding
from olddog_implants.schema.terms import NOT_GIVEN

TODAY = datetime.date(2027, 3, 10)
PORTS = ["Aldwick", "Brill", "Corsey"]
COUNTRIES = ["DE", "NO", "IT", "FR", "ES", "US", "GB"]
WEIGHTS = ["0.01..1.00", "1.01..2.50", "2.51..5.00", "5.01..9.00", "9.01..20.00", "20.01..30.00"]
SEASONS = ["2027-01-01..2027-04-30", "2027-05-01..2027-08-31", "2027-09-01.."]
ALLERGIES = ["-Peanuts, -Egg", "Peanuts, -Egg", "-Peanuts, Egg", "Peanuts, Egg"]
SIZES = {"size": ["small", "large"], "boxes": ["1", "2..4", "5..9"]}

# The inputs, the output, and declarations. Each combination of cells has an answer of its own.
TABLES = {
    "parcel": ({"country": COUNTRIES, "weight_kg": WEIGHTS}, "price", {}),
    "ferry": ({"from": PORTS, "to": PORTS}, "fare", {}),
    "pitch": ({"pitch": ["tent", "caravan"], "date": SEASONS}, "price", {}),
    "pitch-GB": ({"pitch": ["tent"], "date": SEASONS}, "price", {"locale": "en-GB"}),
    "pitch-US": ({"pitch": ["tent"], "date": SEASONS}, "price", {"locale": "en-US"}),
    "cruise": ({"cabin": ["inside", "suite"], "month": ["March", "May", "June"]}, "price", {}),
    "freight-de": ({"weight_kg": ["0..2.0", "2.1..2000.0"]}, "price", {"locale": "de"}),
    "menu": ({"dish": ["Pad Thai", "Laksa"], "allergies": ALLERGIES}, "advice", {}),
    "menu-plain": (
        {"dish": ["Laksa"], "allergies": ALLERGIES},
        "advice",
        {"defaults": {"allergies": "none"}},
    ),
    "gym": ({"plan": ["basic", "gold"], "student": ["yes", "no"]}, "fee", {}),
    "gift": ({"item": ["mug", "vase"], "wrap": ["yes", "no", "*"]}, "price", {}),
    "club": ({"member": ["0", "1"], "age": ["0..17", "18.."]}, "fee", {}),
    "tour": ({"adults": ["1", "2..4"], "children": ["0", "1..4"]}, "price", {}),
    "exchange": ({"currency": ["EUR", "JPY", "USD", "CAD"]}, "rate", {}),
    "loan": ({"amount_eur": ["1..999", "1000..50000"]}, "fee", {}),
    "cold": ({"temp_c": ["..-10", "-9..0", "1.."]}, "advice", {}),
    "storage": (
        SIZES,
        "price",
        {
            "defaults": {"boxes": "1", "size": "small"},
            "aliases": {"size": {"large": ["jumbo"]}},
            "say": "A {size} unit costs {price}.",
        },
    ),
    "shirt": ({"size": ["S", "M", "L"], "print": ["none", "logo"]}, "price", {}),
    "bus": ({"line": ["1", "2", "10", "007", "night"]}, "fare", {}),
    "firewall": ({"src": ["10.0.0.0/8", "192.168.0.0/16", "*"]}, "action", {}),
    "cyrillic": ({"город": ["Москва", "Киев"], "вес": ["1..5", "6..9"]}, "цена", {}),
    "kanji": ({"都市": ["東京", "京都", "東京都"]}, "価格", {}),
    "braces": ({"a{b}": ["{x}", "{values}"], "c;d": ["p;q", "r}"]}, "e{0}", {}),
    "mat": ({"length_cm": ["1..99", "100..400"], "width_cm": ["1..99", "100..400"]}, "price", {}),
    "hoist": ({"reach_m": ["1..9", "10..30"], "load_kg": ["1..499", "500..9000"]}, "rig", {}),
    "unitless": ({"weight": ["1..4", "5..9"]}, "price", {}),
    "upgrade": ({"current plan": ["Bronze", "Gold"], "new plan": ["Bronze", "Gold"]}, "fee", {}),
    "duty": ({"goods": ["toys", "books"], "is_gift": ["0", "1"]}, "duty", {}),
    "life": ({"cover": ["basic", "gold"], "smoker?": ["yes", "no"]}, "premium", {}),
    "nameless": ({"_": ["yes", "no"]}, "fee", {}),
}
TOLLS = "vehicle,axles,toll\nbike,*,1\nlorry,2..3,5\nlorry,4..6,9"


@dataclass(frozen=True)
class Reply:
    understood: Understanding

    @property
    def gist(self):
        """Such as `DE; 2`, `asked weight_kg` or `none`, with ` | ` between questions."""
        return " | ".join(map(_gist, self.understood.decisions)) or "none"

    @property
    def words(self):
        return " ".join(filter(None, (s for d in self.understood.decisions for s in _words(d))))


def _gist(decision):
    if decision.outcome != "answered":
        return " ".join([decision.outcome, *sorted(slot.name for slot in decision.about)])
    values = decision.queries[0].items()
    return "; ".join("*" if slot in decision.idle else value.text for slot, value in values)


def _words(decision):
    table = decision.request.table
    if decision.outcome in ("asked", "declined"):
        return [(wording.question if decision.outcome == "asked" else wording.refusal)(decision)]
    answers = [
        table.implant.lookup(sum(v.codes[0] << slot.field.shift for slot, v in query.items()))
        for query in decision.queries
    ]
    if decision.outcome == "listed":
        cases = zip(decision.cases, answers, strict=True)
        return [
            wording.list_opening(decision),
            *(wording.case_sentence(decision, *c) for c in cases),
        ]
    sentence = wording.answer_sentence(table, decision.queries[0], answers[0], decision.idle)
    return [sentence, wording.conversions(decision)]


class ScriptedOpinion:
    """It believes in every lookup, and writes its `favourite` wherever that is an option."""

    def __init__(self, shunned=None, favourite=NOT_GIVEN):
        self._shunned, self._favourite = shunned, favourite

    def is_lookup(self, table):
        return 0.99

    def rank(self, table, slot, options, others):
        return [0.99 if option == self._favourite else 1e-4 for option in options]

    def are_shunned(self, table, slot):
        return self._shunned

    def meaning(self, table, slot, phrase):
        return slot.names[0], 1.0


@pytest.fixture(scope="session")
def interpreter(tmp_path_factory):
    """For the named tables, its own or bundled, with blanks between."""
    folder = tmp_path_factory.mktemp("tables")

    @cache
    def implant(name):
        path = folder / f"{name}.csv"
        if name == "toll":
            path.write_text(TOLLS, encoding="utf-8")
            return olddog.compile(path, outputs=["toll"])
        if name not in TABLES:
            return olddog.Implant.load(name)
        inputs, output, declared = TABLES[name]
        rows = [(*cells, at) for at, cells in enumerate(product(*inputs.values()), 101)]
        lines = (",".join(f'"{cell}"' for cell in row) for row in [(*inputs, output), *rows])
        path.write_text("\n".join(lines), encoding="utf-8")
        return replace(olddog.compile(path, outputs=[output], **declared), description="")

    return cache(lambda names: Interpreter([implant(name) for name in names.split()]))


@pytest.fixture
def ask(interpreter):
    """The reply to the last turn. ` >> ` parts the turns, and keywords script an opinion."""

    def ask(tables, turns, state=None, **script):
        context, opinion = Context(), ScriptedOpinion(**script) if script else None
        for text in turns.split(" >> "):
            understood = interpreter(tables).understand(text, context, state, opinion, TODAY)
            context = understood.context
        return Reply(understood)

    return ask


@pytest.fixture
def table_names():
    return list(TABLES)
