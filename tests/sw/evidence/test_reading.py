"""For each kind of rule, a message and the query, the question back or the refusal that it gets."""

import pytest

RULES = {
    "denials": [
        ("parcel", "price of 2 kg to Spain, not Italy", "ES; 2"),
        ("parcel", "price of 2 kg to France instead of Italy", "FR; 2"),
        ("parcel", "price of 2 kg, but not to Italy", "asked country"),
    ],
    "suppositions": [
        ("parcel", "I usually send to Spain. What if I send 2 kg to Italy?", "IT; 2"),
        ("parcel", "price to Spain for 3 kg, sorry, I meant 4 kg", "ES; 4"),
    ],
    "roles": [
        ("ferry", "fare to Aldwick from Corsey", "Corsey; Aldwick"),
        ("ferry", "Brill to Aldwick", "Brill; Aldwick"),
        ("ferry", "I'm in Corsey and need the fare to Brill", "Corsey; Brill"),
        ("ferry", "fare to Corsey", "listed from"),
    ],
    "follow-ups": [
        ("parcel", "2 kg to Spain >> and to Italy?", "IT; 2"),
        ("parcel", "2 kg to Spain >> what about 3 kg more?", "ES; 5"),
        ("ferry", "Brill to Aldwick >> and the way back?", "Aldwick; Brill"),
        ("pitch", "tent on 30 April 2027 >> and the next day?", "tent; 2027-05-01"),
        ("parcel", "2 kg to Spain >> thanks, bye", "none"),
    ],
    "two questions": [
        ("parcel", "2 kg to Spain and 3 kg to Italy", "ES; 2 | IT; 3"),
        ("parcel", "price of 2 kg to Spain or Italy", "ES; 2 | IT; 2"),
    ],
    "yes or no": [
        ("gym", "gold plan, I am a student", "gold; yes"),
        ("gym", "gold plan, I am not a student", "gold; no"),
        ("gym", "fee of the basic plan for a non-student", "basic; no"),
        ("gym", "plan: gold; student: perhaps", "asked student"),
        ("gift", "price of a mug with wrap", "mug; yes"),
        ("club", "member: yes, age 30", "1; 30"),
    ],
    "counts": [
        ("tour", "price for three children and 2 adults", "2; 3"),
        ("tour", "2 adults and 2 children", "2; 2"),
        ("club", "member: 0, and I'm 70", "0; 70"),
    ],
    "numbers and units": [
        ("parcel", "5 lb 12 oz to Italy", "IT; 2.61"),
        ("parcel", "500 g to Italy", "IT; 0.5"),
        ("parcel", "price of over 2 kg to Italy", "asked weight_kg"),
        ("cold", "advice at 14 F", "-10"),
        ("cold", "advice at minus 3 degrees", "-3"),
        ("cold", "advice at 1000 C", "1000"),
        ("freight-de", "price of 1.500 kg", "1500"),
        ("unicode", "category of U+2603", "9731"),
        ("unicode", "category of code point 0x41", "65"),
        ("firewall", "action for 10.1.2.3", "10.1.2.3"),
    ],
    "dates": [
        ("pitch", "tent tomorrow", "tent; 2027-03-11"),
        ("pitch", "tent on 3 May 2040", "tent; 2040-05-03"),
        ("pitch", "tent on 04/05/2027", "asked date"),
        ("pitch-GB", "tent on 04/05/2027", "tent; 2027-05-04"),
        ("pitch-US", "tent on 04/05/2027", "tent; 2027-04-05"),
        ("calendar", "What day of the week was 4 July 1976?", "1976; 7; 4"),
        ("calendar", "weekday of 2024-02-29", "2024; 2; 29"),
        ("calendar", "year: 2024; month: March; day: 3", "2024; 3; 3"),
        ("calendar", "weekday of 3/4/2020", "asked day month"),
    ],
    "currencies": [
        ("exchange", "rate for yen", "JPY"),
        ("exchange", "rate for dollars", "asked currency"),
        ("loan", "fee for €2,500", "2500"),
        ("loan", "fee for $2,500", "asked amount_eur"),
    ],
    "defaults and aliases": [
        ("storage", "price of a jumbo", "large; 1"),
        ("storage", "price for 3 boxes", "small; 3"),
        ("storage", "price for 3 boxes, size: gigantic", "declined size"),
        ("storage", "price of large, for a few boxes", "asked boxes"),
        ("menu-plain", "advice on Laksa", "Laksa; none"),
    ],
    "unlisted values": [
        ("parcel", "2 kg to Japan", "declined country"),
        ("parcel", "45 kg to Spain", "declined weight_kg"),
        ("ferry", "fare from Brill to Zanthe", "declined to"),
        ("pitch", "tent on 1 May 2020", "declined date"),
    ],
    "several readings with one answer": [
        ("pitch", "tent on 06/07/2027", "tent; 2027-06-07"),
        ("pitch", "tent in June 2027", "tent; 2027-06-01"),
        ("cold", "advice at -3.4 C", "-3"),
        ("cold", "advice at -9.5 C", "asked temp_c"),
    ],
    "odd names": [
        ("cyrillic", "город: киев; вес: 2", "Киев; 2"),
        ("kanji", "東京都の価格", "東京都"),
        ("braces", "a{b}: {values}; c;d: r}", "{values}; r}"),
        ("shirt", "price of size M with a logo", "M; logo"),
        ("shirt", "I'm after the price with a logo", "listed size"),
        ("bus", "fare of line 10", "10"),
        ("bus", "fare of line 007", "007"),
        ("nameless", "what is the fee? >> yes", "yes"),
    ],
    "several tables": [
        ("parcel ferry", "Brill to Corsey", "Brill; Corsey"),
        ("parcel ferry", "Brill to Corsey >> 2 kg to Spain", "ES; 2"),
        (
            "parcel ferry",
            "2 kg to Spain, and the fare from Brill to Corsey",
            "Brill; Corsey | ES; 2",
        ),
        ("parcel ferry", "Good morning!", "none"),
    ],
}


@pytest.mark.parametrize(
    ("tables", "turns", "gist"),
    [pytest.param(*case, id=f"{kind}: {case[1]}") for kind, some in RULES.items() for case in some],
)
def test_rule(ask, tables, turns, gist):
    assert ask(tables, turns).gist == gist


@pytest.mark.parametrize(
    ("table", "question", "replies", "gist"),
    [
        (
            "parcel",
            "price to Spain",
            ["2.61", "weight_kg: 2.61", "The weight_kg is 2.61.", "It is about 2.61, thanks"],
            "ES; 2.61",
        ),
        ("parcel", "price of 2 kg", ["NO", "no", "Norway", "The country is NO."], "NO; 2"),
        ("parcel", "price of 2 kg", ["DE", "de", "country: DE"], "DE; 2"),
        ("ferry", "fare to Corsey", ["Brill", "from is Brill", "from: Brill"], "Brill; Corsey"),
        ("shirt", "price of size S", ["none", "The print is none."], "S; none"),
        ("menu", "advice on Laksa", ["none", "no", "no allergies"], "Laksa; none"),
        ("gym", "fee of gold", ["yes", "yes please", "Yes, that is what I am"], "gold; yes"),
        ("gym", "fee of gold", ["no", "No, thanks", "The student is no."], "gold; no"),
        ("club", "fee at age 30", ["yes", "1"], "1; 30"),
        ("calendar", "weekday, year: 2024; day: 3", ["May", "5"], "2024; 5; 3"),
    ],
)
def test_a_reply_resolves_a_question_back(ask, table, question, replies, gist):
    gists = {reply: ask(table, f"{question} >> {reply}").gist for reply in replies}
    assert gists == dict.fromkeys(replies, gist)


@pytest.mark.parametrize("reply", ["no idea", "No idea, sorry", "not sure", "it depends"])
@pytest.mark.parametrize(
    ("table", "question"),
    [("gym", "fee of gold"), ("parcel", "price of 2 kg"), ("menu", "advice on Laksa")],
)
def test_not_knowing_is_no_value(ask, table, question, reply):
    decisions = ask(table, f"{question} >> {reply}").understood.decisions
    assert "answered" not in [each.outcome for each in decisions]


@pytest.mark.parametrize(
    ("shunned", "turns", "gist"),
    [
        (True, "Laksa, I cannot have Peanuts", "Laksa; Peanuts"),
        (True, "Laksa with no Egg", "Laksa; Egg"),
        (True, "Laksa, allergic to Egg but not allergic to Peanuts", "Laksa; Egg"),
        (True, "Laksa, allergic to Egg >> Peanuts too", "Laksa; Egg, Peanuts"),
        (True, "Laksa, allergic to Egg and Sesame", "declined allergies"),
        (False, "Laksa with Peanuts and no Egg", "Laksa; Peanuts"),
        (False, "Laksa with no Egg", "asked allergies"),
        (None, "Laksa, I cannot have Peanuts", "asked allergies"),
    ],
)
def test_flags_of_either_polarity(ask, shunned, turns, gist):
    assert ask("menu", turns, shunned=shunned).gist == gist


def test_a_models_guess_is_no_evidence(ask):
    assert ask("parcel", "price of 2 kg", favourite="DE").gist == "asked country"


def test_a_word_that_the_model_would_copy_blocks_a_default(ask):
    message = "price for 3 boxes, something colossal"
    assert ask("storage", message, favourite="colossal").gist == "asked size"


def test_only_what_can_change_the_answer_is_asked_for(ask):
    assert ask("toll", "toll for a bike").gist == "bike; *"
    assert ask("toll", "toll for a lorry").gist == "listed axles"


def test_a_message_that_fits_two_tables_is_asked_about(ask):
    understood = ask("pitch-GB pitch-US", "tent on 3 May 2027").understood
    assert (len(understood.tables), understood.decisions) == (2, ())


def test_too_many_questions(ask):
    message = " and ".join(f"{n} kg to {c}" for n, c in enumerate(["Spain", "Italy"] * 4, 1))
    assert ask("parcel", message).understood.excess


def test_a_live_state_with_an_unnamed_code(ask):
    assert ask("ferry", "what is the fare now?", state=0b1111).gist == "declined"
