"""The hint below a user's message. No model runs."""

import datetime

import pytest

import olddog
from olddog import Chat, Implant, Socket
from olddog.chat.setup import Briefing
from olddog.evidence.slots import Table
from olddog.prompting.hints import hint
from tests.support.models.scripted_model import ScriptedModel

TODAY = datetime.date(2025, 3, 4)
TABLES = {
    "parcels": "country,weight_kg,day,price\n"
    + "".join(
        f"{country},{weight},2025-01-01..2025-12-31,{price + more}\n"
        for more, country in enumerate(["IT", "FR", "DE", "ES", "SD"])
        for weight, price in [("<=2.0", 5), (">2.0", 15)]
    ),
    "meals": "course,allergies,dish\nMain,none,Satay\nMain,Peanuts,Risotto\n"
    'Main,"Peanuts, Milk",Salad\nDessert,none,Cake\nDessert,Milk,Sorbet\n',
    "names": "name,size\nZambia,1\nIceland,2\nC++,3\nv1.5,4\nHi-Jump Boots,5\n",
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("tables"), {"tutorial": Implant.load("tutorial")}
    for name, table in TABLES.items():
        (folder / f"{name}.csv").write_text(table, encoding="utf-8")
        output = table.partition("\n")[0].rpartition(",")[2]
        types = {"allergies": "flags"} if name == "meals" else {}
        found[name] = olddog.compile(folder / f"{name}.csv", outputs=[output], types=types)
    return {name: Table(implant) for name, implant in found.items()}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Bombs and Missiles, in Climb", "room: Climb; items: Missiles, Bombs"),
        ("Climb with Bombs but no Missiles", "room: Climb; items: Bombs"),
        ("I haven’t picked up the Bombs, only Missiles. Climb?", "room: Climb; items: Missiles"),
        ("Climb. Bombs are missing, I have Missiles", "room: Climb; items: Missiles"),
        ("I'm lost in Climb and have Bombs", "room: Climb; items: Bombs"),
        ("I'm not in Parlor but in Climb, with nothing", "room: Climb; items: none"),
        ("I'm in Parlor. Suppose I were in Climb?", "room: Climb"),
        ("morph ball room, with chrage beam", "room: Morph Ball Room; items: Charge Beam"),
    ],
)
def test_names_are_sorted_into_fields_without_the_denied(tables, text, terms):
    assert hint(tables["tutorial"], text) == f"\n(Mentioned {terms})"


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("6 lb to Italy tomorrow", "country: IT; weight_kg: 2.7; day: 2025-03-05"),
        ("500 g to France on the 3rd of May 2025", "country: FR; weight_kg: 0.5; day: 2025-05-03"),
        ("And 1500 g?", "weight_kg: 1.5"),
        # Its neighbours, 2.0 and 2.1, have different prices.
        ("2040 g to Spain tomorrow", "country: ES; day: 2025-03-05"),
        ("1 kg to Spain on 04/05/2025", "country: ES"),
        ("500 g to South Sudan", "weight_kg: 0.5"),
    ],
)
def test_quantities_dates_and_countries_are_converted(tables, text, terms):
    assert hint(tables["parcels"], text, today=TODAY) == f"\n(Mentioned {terms})"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tutorial", "South Climb with Bombs"),
        ("tutorial", "to south climb with bombs"),
        ("tutorial", "In the Climb Annex with Bombs"),
        ("tutorial", "Climb with Bombs and a jetpack?"),
        ("tutorial", "Climb with jetpack and Bombs?"),
        ("tutorial", "Climb with Bombs, jetpack and Missiles"),
        ("tutorial", "I have the Jetpack in Climb"),
        ("tutorial", "From Parlor or Climb with Bombs"),
        ("tutorial", "Narnia with Bombs"),
        ("tutorial", "Pit with Bombs"),
        ("tutorial", "Climb with Bombs. " * 300),
        ("meals", "A Main, please. I cannot have Peanuts"),
        ("meals", "A Main with no Peanuts"),
        ("names", "Gambia, Ireland, C or v15"),
    ],
    ids=lambda text: text[:40],
)
def test_no_hint_may_hide_an_unlisted_name_or_settle_a_doubt(tables, name, text):
    assert hint(tables[name], text) == ""


def test_with_a_state_only_the_spelling_is_hinted(tables):
    assert (
        hint(tables["tutorial"], "Climb with Bombs, no Missiles", state=True)
        == "\n(Spelling: Bombs)"
    )
    hinted = hint(tables["tutorial"], "Landng Site with a missile", state=True)
    assert hinted == "\n(Spelling: Landing Site, Missiles)"


def test_a_later_turn_is_not_told_to_forget_its_flags():
    model = ScriptedModel()
    with Socket("tutorial") as socket:
        chat = Chat(socket, model)
        for text in ("Climb with Missiles?", "And Parlor, with Bombs too?", "+ misiles"):
            chat.say(text)
        chat.reset()
        chat.say("And Parlor, with Bombs too?")
    assert [messages[-1].content.rpartition("\n")[2] for messages, _ in model.calls] == [
        "(Mentioned room: Climb; items: Missiles)",
        "(Spelling: Bombs)",
        "(Spelling: Missiles)",
        "(Mentioned room: Parlor; items: Bombs)",
    ]
    assert len(model.calls[-1][0]) == len(model.calls[0][0])


def test_an_implant_is_indexed_once():
    with Socket("tutorial") as socket:
        briefing = Briefing(socket, "named", lambda prompt: prompt)
    assert briefing.prompt().table is briefing.interpreter.tables[0]
