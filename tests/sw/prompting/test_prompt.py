"""The prompt, the spelling hints and the grammar, for implants of every kind. No model runs."""

import re

import pytest
from llguidance.gbnf_to_lark import gbnf_to_lark

import olddog
from olddog import Chat, Implant, Socket
from olddog.demos.game import QUESTIONS, START
from olddog.evidence.slots import Table
from olddog.llm.checkpoint.files import Checkpoint
from olddog.llm.checkpoint.tokenizer import Tokenizer
from olddog.llm.local.token_masks import TokenMask, Vocabulary
from olddog.llm.remote.gbnf import to_gbnf
from olddog.prompting.grammar import reply_grammar
from olddog.prompting.prompt import Prompt
from olddog.prompting.styles import NamedArrow, open_style
from olddog.runtime.spans import without_socket_text
from olddog_implants.schema.terms import parse_terms
from tests.support.models.scripted_model import ScriptedModel
from tests.support.models.tiny_llama import CONFIG, write_checkpoint
from tests.support.wide_implants import BIG, firewall, ledger, routes

TABLES = {
    "countries": "country,capital\nFinland,Helsinki\nAustralia,Canberra\nNigeria,Abuja\n"
    "Guinea-Bissau,Bissau\nZone 51,Rachel\nAtlantis,Poseidonis\n日本,東京\n",
    "awkward": '"a: b",answer\n"x; y",1\n"⟦state⟧ →",2\n"back\\slash",3\n[[a]] <b>,6\n'
    '"say ""hi""",4\n</s>,5\n',
    "parcels": "zone,weight,day,price\nEurope,<=2.0,2025-01-01..2025-12-31,4.90\n"
    "Europe,>2.0,2025-01-01..2025-12-31,9.50\nAsia,-5.5..5.5,2025-01-01..2025-06-30,12.00\n",
    "sparse": "address,owner\n3000000001,Ann\n17,Bo\n4000000000,Cy\n",
    "large": "part,bin\n" + "".join(f"part {index}x,{index % 7}\n" for index in range(5000)),
}


@pytest.fixture(scope="module")
def implants(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("tables"), {"tutorial": Implant.load("tutorial")}
    for name, table in TABLES.items():
        (folder / f"{name}.csv").write_text(table, encoding="utf-8")
        output = table.partition("\n")[0].rpartition(",")[2]
        found[name] = olddog.compile(folder / f"{name}.csv", outputs=[output])
    return found


@pytest.fixture(scope="module")
def allows(tmp_path_factory):
    """Whether the grammar lets a model write a text, token by token."""
    folder = tmp_path_factory.mktemp("tokenizer")
    write_checkpoint(folder)
    tokenizer = Tokenizer(Checkpoint("tiny", folder), CONFIG["vocab_size"])
    vocabulary = Vocabulary(tokenizer)

    def check(
        implant, text, said="", state=False, style="named", ascii=False, gbnf=False, beside=()
    ):
        form = open_style(style, implant, ascii=ascii)
        others = {Table(each): NamedArrow(each, says_implant=True) for each in beside}
        grammar = reply_grammar(form, Table(implant), said, state=state, others=others)
        mask = TokenMask(vocabulary, gbnf_to_lark(to_gbnf(grammar)) if gbnf else grammar)
        for token in [*tokenizer.encode_bytes(text.encode()), tokenizer.stops[0]]:
            if not mask.allowed()[token]:
                return False
            mask.advance(token)
        return True

    return check


@pytest.mark.parametrize("name", ["tutorial", *TABLES])
def test_every_example_is_short_true_and_within_the_grammar(implants, allows, name):
    implant = implants[name]
    messages = Prompt.teaching(open_style("named", implant)).messages()
    assert sum(len(message.content) for message in messages) < 3000
    answers = []
    with Socket(implant) as socket:
        for question, example in zip(messages[1::2], messages[2::2], strict=True):
            if "⟦" not in example.content:
                continue
            data = example.content.encode()
            reply = socket.feed(data)
            assert reply.forced and data[reply.taken :].startswith(reply.forced)
            assert allows(implant, data[: reply.taken].decode(), question.content)
            answers.append(reply.forced.decode())
            socket.end_reply()
    faults = [answer for answer in answers if "!" in answer]
    assert faults == [" ⟦!name⟧"] * {"sparse": 0, "tutorial": 2}.get(name, 1)
    assert len(set(answers) - set(faults)) >= 2


@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize("style", ["named", "dotted", "microcode"])
@pytest.mark.parametrize("name", ["tutorial", "countries", "awkward", "sparse"])
def test_each_style_teaches_what_the_socket_really_forces(implants, allows, name, style, ascii):
    implant = implants[name]
    replies = Prompt.teaching(open_style(style, implant, ascii=ascii)).messages()[2::2]
    forced = 0
    with Socket(implant, ascii=ascii, microcode=style == "microcode") as socket:
        for data in (reply.content.encode() for reply in replies):
            while (reply := socket.feed(data)).forced:
                written, data = data[: reply.taken].decode(), data[reply.taken :]
                assert data.startswith(reply.forced)
                data, forced = data[len(reply.forced) :], forced + 1
                if style != "microcode":
                    assert allows(implant, written, style=style, ascii=ascii)
                    assert allows(implant, written, style=style, ascii=ascii, gbnf=True)
            assert not socket.end_reply()
    assert forced >= len(replies) - 1


@pytest.mark.parametrize("ascii", [False, True])
def test_gbnf_refuses_a_wrong_shape_too(implants, allows, ascii):
    spelled = open_style("named", implants["tutorial"], ascii=ascii).spelled
    for text, allowed in {"a[1] ⟦room: X; items: Y, Z⟧ →": True, "⟦room: X⟧ →": False}.items():
        assert allows(implants["tutorial"], spelled(text), ascii=ascii, gbnf=True) == allowed


@pytest.mark.parametrize(
    ("style", "ascii", "script"),
    [
        ("named", True, ["Well. [", "[room: climb; items: bombs]", "] ->", " Down."]),
        ("dotted", False, ["Well. ⟨90.0.0.4⟩ →", " ∋", " Down."]),
        ("dotted", True, ["Well. <90.0.0.4> -", ">", " -", ":", " Down."]),
        ("microcode", False, ["Well.\nset #90.0.0.4 MAR\n", "load MAR MDR\nget MDR ", "Down."]),
        ("microcode", True, ["Well.\nset #90.0.0.4 MAR\nlo", "ad MAR MDR\nget MDR\n", "Down."]),
    ],
)
def test_every_notation_is_understood_and_can_be_hidden(style, ascii, script):
    settings = {"ascii": ascii, "microcode": style == "microcode"}
    with Socket("tutorial", **settings) as socket:
        spans = list((chat := Chat(socket, ScriptedModel(*script), style=style)).stream("Climb?"))
    answer = chat.last_turn.answers[0]
    assert answer.query == "room: Climb; items: Bombs"
    assert answer.notes == ("nobody mentioned 'Bombs'",)
    shown = "".join(span.text for span in without_socket_text(spans, socket))
    assert shown.split() == ["Well.", "Down."]


def test_an_ascii_fault_is_a_fault():
    with Socket("tutorial", ascii=True) as socket:
        (answer,) = Chat(socket, ScriptedModel("[[room: Pit; items: none]] ->")).say("?").answers
    assert answer.is_fault and answer.notes[0] == "'Pit' is not among the rooms"


def test_a_style_that_would_misread_an_implant_is_refused(implants):
    for mount, style, cause in [
        (implants["parcels"], "dotted", "on a scale"),
        ((implants["countries"], "9.0.0.0"), "dotted", "at a base"),
        ("tutorial", "microcode", "microcode=True"),
        ("tutorial", "json", "not a style"),
    ]:
        with Socket(mount) as socket, pytest.raises(olddog.OlddogError, match=cause):
            Chat(socket, ScriptedModel(), style=style)


@pytest.mark.parametrize("name", ["zebes", "tutorial"])
def test_no_example_gives_the_demo_away(name):
    implant = Implant.load(name)
    messages = Prompt.teaching(
        open_style("named", implant), parse_terms(implant.schema.inputs, START)
    ).messages()
    prompt = "\n".join(message.content for message in messages)
    room = re.match("room: (.*);", START)[1]
    answers = [implant.ask(room=room, items=items)["next"] for items in ([], ["Morph Ball"])]
    assert answers[0] != answers[1]
    assert not [text for text in (room, answers[0], *QUESTIONS) if text in prompt]
    assert f"next: {answers[1]}" not in prompt


def test_of_several_implants_the_first_is_taught(implants):
    model = ScriptedModel()
    with Socket(implants["countries"], implants["tutorial"]) as socket:
        Chat(socket, model).say("finlnd?")
    system, *_, question = model.calls[0][0]
    assert "⟦countries; country: name⟧" in system.content
    assert question.content.endswith("finlnd?\n(Mentioned country: Finland)")


@pytest.mark.parametrize("state", [None, 0])
def test_the_examples_know_no_domain(implants, state):
    messages = Prompt.teaching(open_style("named", implants["parcels"]), state).messages()
    prompt = " ".join(message.content for message in messages)
    assert not re.search(r"(?i)\b(room|items?|key|I have|I got|should I)\b", prompt)


@pytest.mark.parametrize("country", ["France", "Niger", "Fin", "Finlandia", "Guinea", "Côte d'X"])
def test_an_unlisted_name_gets_through(implants, allows, country):
    for said in ("", f"Is {country} like Finland, Nigeria and Guinea-Bissau?"):
        assert allows(implants["countries"], f"Well. ⟦country: {country}⟧ →", said)


def test_a_name_from_the_conversation_cannot_be_broken_off(implants, allows):
    said = "I am in the Bomb Torizo with missiles"
    assert allows(implants["tutorial"], "⟦room: Bomb Torizo; items: Missiles⟧ →", said)
    assert not allows(implants["tutorial"], "⟦room: Bomb; items: Missiles⟧ →", said)
    assert not allows(implants["tutorial"], "⟦room: Climb; items: Bombs, Missile⟧ →", said)


@pytest.mark.parametrize(
    "text",
    ["⟦next: Climb; gain: none⟧", "⟦room: Climb⟧ →", "⟦room: Climb; items: none⟧.", "⟦state⟧ →"],
)
def test_a_query_must_have_the_right_shape(implants, allows, text):
    assert not allows(implants["tutorial"], text)
    assert allows(implants["tutorial"], text, state=True) == ("state" in text)


@pytest.mark.parametrize("weight", ["1,500", "-3", "2.555", "5kg", "1e6", "99999999999"])
def test_a_number_is_never_bent_into_a_valid_one(implants, allows, weight):
    assert allows(implants["parcels"], f"⟦zone: Asia; weight: {weight}; day: 03/04/2025⟧ →")


def test_an_open_end_and_a_number_that_nobody_gave_are_shown(implants):
    model = ScriptedModel("⟦zone: europe; weight: 900; day: 2025-02-03⟧ →")
    with Socket(implants["parcels"]) as socket:
        (answer,) = Chat(socket, model).say("1.5 kg to Europe on 2025-02-03").answers
    assert re.fullmatch(r"zone: Europe; weight: >=[0-9.]+; day: 2025-02-03", answer.query)
    assert answer.text == "⟦price: 9.50⟧"
    assert answer.notes == ("nobody mentioned '900'",)


@pytest.mark.parametrize("gbnf", [False, True])
def test_the_grammar_takes_what_the_language_has(implants, allows, gbnf):
    for text in f"⟦address: {BIG:,}; port: ?⟧ →", "⟦address: ::ffff:10.0.0.1; port: 1⟧ →":
        assert allows(routes(), text, gbnf=gbnf)
    bound = "⟦zone: Asia; weight: >=7.1; day: 2025-02-03⟧ →"
    assert allows(implants["parcels"], bound, state=True, gbnf=gbnf)
    for name, is_allowed in ("routes", True), ("ledger", False):
        text = f"⟦{name}; address: fe80::1; port: 1⟧ →"
        assert allows(firewall(), text, beside=[ledger(), routes()], gbnf=gbnf) == is_allowed


@pytest.mark.parametrize("make", [firewall, routes, ledger])
def test_the_examples_of_a_wide_implant_are_true(make):
    prompt = Prompt.teaching(NamedArrow(make(), says_implant=True))
    lookups = re.findall("(⟦.*?⟧ →)( ⟦.*?⟧)", " ".join(each.content for each in prompt.examples))
    with Socket("tutorial", make()) as socket:
        answers = [socket.feed(query.encode()).forced.decode() for query, _ in lookups]
    assert len(lookups) > 2 and answers == [answer for _, answer in lookups]
