"""Replies under `trust="model"`: their notes, words and outcomes. The model is a script."""

import pytest

import olddog
from olddog import Chat, Socket
from olddog.runtime.spans import without_socket_text
from olddog_hw.language.syntax import ASCII_SPELLING
from olddog_implants.schema.terms import parse_terms
from tests.support.models.scripted_model import END, ScriptedModel

TABLES = {
    "parcels": (
        "country,weight_kg,service,price\n"
        + "".join(
            f"{country},{weight},{service},{price + more + extra}.50\n"
            for more, country in enumerate(["IT", "FR", "DE", "ES", "SD"])
            for weight, price in [("<=2.0", 10), (">2.0", 20)]
            for service, extra in [("Standard", 0), ("Express", 30)]
        ),
        {"defaults": {"service": "Standard"}, "aliases": {"service": {"Express": ["rush"]}}},
    ),
    "ages": ("age,premium\n<=50,100\n>=51,200\n", {}),
    "days": ("day,rate\n2025-01-01..2025-06-30,4\n2025-07-01..2025-12-31,6\n", {}),
    "ferries": ("from,to,fare\nAlby,Corsey,7\nCorsey,Alby,8\nCorsey,Corsey,1\nAlby,Alby,2\n", {}),
}
ITALY, FRANCE = (f"⟦country: {c}; weight_kg: 1.5; service: Standard⟧ →" for c in ("IT", "FR"))
BOTH = "1.5 kg to Italy, and to France?"
MALFORMED = "⟦country: IT; weight_kg: 1,5; service: Standard⟧ →"
FOR_ITALY = "For country IT, weight 1.5 kg and service Standard, the price is 10.50."
FOR_FRANCE = "For country FR, weight 1.5 kg and service Standard, the price is 11.50."
DISAGREES = "the words after this answer may not agree with it"
_TO_ASCII = str.maketrans(ASCII_SPELLING)


@pytest.fixture(scope="module")
def implants(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("tables"), {"tutorial": olddog.Implant.load("tutorial")}
    for name, (table, options) in TABLES.items():
        (folder / f"{name}.csv").write_text(table, encoding="utf-8")
        output = table.partition("\n")[0].rpartition(",")[2]
        found[name] = olddog.compile(folder / f"{name}.csv", outputs=[output], **options)
    return found


@pytest.fixture(params=[False, True], ids=["glyphs", "ascii"])
def reply(request, implants):
    """A reply about parcels, and what is left of it without the socket's text."""

    def run(*script, **options):
        tokens = [token.translate(_TO_ASCII) if request.param else token for token in script]
        with Socket(implants["parcels"], ascii=request.param) as socket:
            chat = Chat(socket, ScriptedModel(*tokens), trust="model", **options)
            spans = list(chat.stream(BOTH))
            shown = "".join(span.text for span in without_socket_text(spans, socket))
        turn = chat.last_turn
        forced = [span.text.strip() for span in turn.spans if span.forced]
        assert [each.forced.strip() for each in chat.triggers] == forced
        assert [answer.text for answer in turn.answers] == forced
        assert "".join(span.text for span in spans) == turn.text
        return turn, " ".join(shown.split())

    return run


def notes(implant, turns, written, state=None):
    """Of the last answer to the last of the turns. The earlier ones get no reply."""
    with Socket(implant) as socket:
        socket.state = state and parse_terms(implant.schema.inputs, state)
        script = [*[END] * (len(turns) - 1), *written]
        chat = Chat(socket, ScriptedModel(*script), trust="model")
        return [chat.say(text) for text in turns][-1].answers[-1].notes


def parcel(country="IT", weight="1.5", service="Standard"):
    return f"country: {country}; weight_kg: {weight}; service: {service}"


@pytest.mark.parametrize(
    ("name", "turns", "terms", "expected"),
    [
        ("parcels", ["6 lb to Italy, rush"], parcel(weight="2.7", service="Express"), []),
        ("parcels", ["To Italy", "one and a half kilos"], parcel(), []),
        ("parcels", ["1.5 kg to Italy"], parcel(service="Express"), ["nobody mentioned 'Express'"]),
        ("parcels", ["How much is it for 1.5 kg?"], parcel(), ["nobody mentioned 'IT'"]),
        ("parcels", ["4 lb to Italy"], parcel(weight="4"), ["'4 lb' is 1.8 kg, not 4"]),
        ("parcels", ["1.5 kg to South Sudan"], parcel("SD"), ["nobody mentioned 'SD'"]),
        ("parcels", ["1.5 kg to Italy, rush"], parcel(), ["the query leaves out 'rush'"]),
        ("parcels", ["1.5 kg to Italy", "And Spain?"], parcel(), ["the query leaves out 'Spain'"]),
        (
            "parcels",
            ["1.5 kg to Italy, not Express"],
            parcel(service="Express"),
            ["the query holds 'Express', which was denied"],
        ),
        ("days", ["On the third of May 2025"], "day: 2025-05-03", []),
        ("days", ["On the third of May"], "day: 2025-03-05", ["nobody mentioned '2025-03-05'"]),
        ("ages", ["I am 70"], "age: 70", []),
        ("ages", ["I am 70."], "age: 70", []),
        ("ages", ["I am seventy"], "age: 70", []),
        ("ages", ["I am 30"], "age: 70", ["nobody mentioned '70'"]),
        ("ferries", ["From Alby to Corsey"], "from: Alby; to: Corsey", []),
        ("ferries", ["From Corsey to Corsey"], "from: Corsey; to: Corsey", []),
        ("ferries", ["I sail to Corsey"], "from: Alby; to: Corsey", ["nobody mentioned 'Alby'"]),
        (
            "ferries",
            ["I sail to Corsey"],
            "from: Corsey; to: Corsey",
            ["the query has 'Corsey' as both from and to"],
        ),
        ("tutorial", ["the parlour, no Bombs, a missile"], "room: Parlor; items: Missiles", []),
        ("tutorial", ["Climb, no Bombs"], "room: Climb", ["the query leaves out 'Bombs'"]),
        (
            "tutorial",
            ["In the Climb Annex"],
            "room: Climb; items: none",
            ["'Climb' may be part of another name"],
        ),
        (
            "tutorial",
            ["Climb. I cannot have Bombs"],
            "room: Climb; items: none",
            ["the query leaves out 'Bombs'"],
        ),
        (
            "tutorial",
            ["Climb with Bombs", "What if I lost the Bombs?"],
            "room: Climb; items: Bombs",
            ["the query holds 'Bombs', which was denied"],
        ),
        ("tutorial", ["Climb, Bombs", "Parlor?"], "room: Parlor", ["the query leaves out 'Bombs'"]),
        ("tutorial", ["Climb, Bombs", "Parlor, with nothing?"], "room: Parlor", []),
        ("tutorial", ["Climb, no Bombs", "Now I have Bombs"], "room: Climb; items: Bombs", []),
    ],
)
def test_missing_evidence_is_a_note(implants, name, turns, terms, expected):
    assert list(notes(implants[name], turns, [f"⟦{terms}⟧ →"])) == expected


def test_the_state_and_forced_answers_are_evidence(implants):
    ages, tutorial = implants["ages"], implants["tutorial"]
    assert not notes(ages, ["My premium?"], ["⟦state⟧ →", " →"], state="age: 70")
    assert not notes(ages, ["My premium?"], ["⟦age: 70⟧ →"], state="age: 70")
    state = "room: Climb; items: Bombs, Missiles"
    assert not notes(tutorial, ["And no Missiles?"], ["⟦room: Climb; items: Bombs⟧ →"], state)
    assert notes(tutorial, ["And in Parlor?"], ["⟦state⟧ →", " →"], state) == (
        "the query leaves out 'Parlor'",
    )
    assert notes(tutorial, ["Where to?"], ["⟦room: Climb; items: Bombs⟧ →"], state) == (
        "the query leaves out 'Missiles'",
    )
    steps = ["⟦room: Parlor; items: none⟧ →", " ⟦room: Climb; items: none⟧ →"]
    assert not notes(tutorial, ["Two steps from Parlor?"], steps)


def test_any_mounted_implant_gets_notes(implants):
    with Socket(implants["ferries"], (implants["ages"], "9.0.0.0")) as socket:
        turn = Chat(socket, ScriptedModel("⟨9.0.0.30⟩ →")).say("I am 20")
    assert turn.answers[0].notes == ("nobody mentioned '30'",)


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        (MALFORMED, "The query was malformed"),
        ("⟦country: IT⟧ →", "The query did not give each of the table's inputs once"),
        (f"⟦country: {'x' * 70_000}⟧ →", "The query was too long for the socket"),
    ],
    ids=["syntax", "field", "size"],
)
def test_a_malformed_query_gets_a_true_sentence(reply, query, sentence):
    turn, shown = reply(query, " That is not", " in the table.")
    assert shown.startswith(sentence) and "not in the table" not in turn.text
    assert [span.source for span in turn.spans] == ["model", "socket", "host"]
    assert turn.outcome == "declined"


def test_a_model_may_correct_itself_more_than_once(reply):
    script = [MALFORMED, " Oops. ", ITALY, " It is 10.50. ", "⟦country: FR⟧ →", " ", FRANCE]
    turn, shown = reply(*script)
    assert [answer.is_fault for answer in turn.answers] == [True, False, True, False]
    assert "Oops" not in turn.text and "It is 10.50." in shown and "country:" not in shown
    assert turn.outcome == "answered"


@pytest.mark.parametrize("again", [" →", " ⟦!syntax⟧ →", f" Again: {MALFORMED}"])
def test_a_loop_on_a_fault_ends_at_once(reply, again):
    turn, shown = reply(MALFORMED, *[again] * 50)
    assert (len(turn.answers), turn.cut_short) == (1, None)
    assert turn.spans[-1].source == "host" and shown.count("malformed") == 1


def test_ever_new_malformed_queries_end_too(reply):
    turn, shown = reply(*(f" ⟦field {number}: x⟧ →" for number in range(50)))
    assert len(turn.answers) == shown.count("nothing was looked up") == 3


def test_a_cause_cannot_pass_for_a_query(reply):
    _, shown = reply("⟦country: IT; weight_kg: a->b; service: Standard⟧ →", " ", ITALY, " Fine.")
    assert shown == "The query was malformed, so nothing was looked up. Fine."


def test_with_no_wording_the_words_pass_and_a_contradiction_is_a_note(reply):
    turn, shown = reply("Well. ", ITALY, " It is 99. Now for FR: ", FRANCE, " It is 11.50.")
    assert shown == "Well. It is 99. Now for FR: It is 11.50."
    assert "host" not in {span.source for span in turn.spans}
    assert [answer.notes for answer in turn.answers] == [(DISAGREES,), ()]
    turn, _ = reply(ITALY, " It is 10.50. Now for FR: ", FRANCE, " It is 10.50.")
    assert [answer.notes for answer in turn.answers] == [(), (DISAGREES,)]


def test_an_unlisted_name_is_the_models_to_tell_unless_a_wording_is_chosen(reply):
    script = ITALY.replace("IT", "XX"), " It is 5."
    assert reply(*script)[1] == "It is 5."
    for wording in ("template", "model"):
        turn, shown = reply(*script, wording=wording)
        assert shown.startswith("The query holds a name that is not in the table")
        assert turn.outcome == "declined" and "It is 5" not in turn.text


def test_the_template_words_each_answer(reply):
    turn, shown = reply(ITALY, " It is 10.50.\n", FRANCE, " It is 3.", wording="template")
    assert shown == f"{FOR_ITALY} {FOR_FRANCE}"
    assert [span.source for span in turn.spans] == ["model", "socket", "host"] * 2


def test_a_wrong_sentence_is_replaced_whatever_query_follows_it(reply):
    turn, _ = reply(ITALY, " It is 99. ⟨0.0.0.0⟩ →", wording="model")
    assert len(turn.answers) == 2 and "99" not in turn.text


@pytest.mark.parametrize(
    ("words", "holds"),
    [
        ("It costs 10.50.", True),
        ("The price is €10.50.", True),
        ("The price is 10.5.", True),
        ("A 1.5 kg parcel to IT costs 10.50.", True),
        ("A 1.5 kg parcel to Italy costs 10.50.", True),
        ("The price of a Standard parcel is 10.50.", True),
        ("It costs 10.05.", False),
        ("It costs 10.50 or twelve.", False),
        ("The price is 1.5, for 10.50 kg.", False),
        ("It costs 10.50 by Express.", False),
        ("To France it costs 10.50.", False),
        ("Zorvane costs 10.50.", False),
        ("Spain costs 10.50.", False),
        ("It does not cost 10.50.", False),
        ("It doesn’t cost 10.50.", False),
        ("It costs more than 10.50.", False),
        ("It costs -10.50.", False),
        ("That is cheap.", False),
        ("", False),
    ],
)
def test_the_models_sentence_stands_only_if_it_holds(reply, words, holds):
    turn, shown = reply(ITALY, f" {words} ", FRANCE, " It is 10.50.", wording="model")
    assert shown.startswith(words if holds else FOR_ITALY) and shown.endswith(FOR_FRANCE)
    assert shown.startswith(FOR_ITALY) != holds
    assert not any(answer.notes for answer in turn.answers)


@pytest.mark.parametrize(
    ("words", "holds"),
    [
        ("The next room is Missile Room, and the gain is Missiles.", True),
        ("Go to the Missile Room, and pick up the Missiles.", True),
        ("The next room is Construction Zone, and then Missile Room.", False),
        ("The next room is Missile Room, and the gain is none.", False),
        ("The next room is Missile Room, and the gain is Morph Ball.", False),
        ("Go to Missile Room for the Bombs.", False),
        ("Go to Missile Room, without Missiles.", False),
    ],
)
def test_names_are_checked_too(words, holds):
    model = ScriptedModel("⟦room: Construction Zone; items: Morph Ball⟧ →", f" {words}")
    with Socket("tutorial") as socket:
        turn = Chat(socket, model, wording="model").say("Construction Zone with Morph Ball")
    assert (words in turn.text) == holds


def test_nothing_comes_between_an_answer_and_an_arrow_after_it(reply):
    turn, shown = reply(ITALY, *[" →"] * 50, wording="template")
    assert [span.source for span in turn.spans] == ["model", "socket"] * 2 + ["host"]
    assert shown.startswith(f"{FOR_ITALY} The query was malformed")
    assert turn.outcome == "answered"


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (["Hello."], "none"),
        (["⟦state⟧ →"], "answered"),
        (["⟦state⟧ →", " →"], "answered"),
        (["⟦state⟧ →", " ⟦room: Narnia⟧ →"], "declined"),
        (["⟦room: Narnia⟧ →", " ⟦room: Climb⟧ →"], "answered"),
        (["⟦Climb⟧ ∈"], "none"),
        (["⟦Narnia⟧ ∈"], "declined"),
    ],
)
def test_the_outcome(implants, script, outcome):
    with Socket("tutorial") as socket:
        socket.state = parse_terms(implants["tutorial"].schema.inputs, "room: Climb")
        assert Chat(socket, ScriptedModel(*script)).say("Climb?").outcome == outcome


def test_another_style_keeps_its_words_after_a_fault():
    with Socket("tutorial") as socket:
        turn = Chat(socket, ScriptedModel("⟨1.2⟩ →", " Hm."), style="dotted").say("Climb?")
    assert turn.answers[0].is_fault and turn.text.endswith(" Hm.")
