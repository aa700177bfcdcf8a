"""A scripted model's use of implants' names, defaults, aliases, `?` and open bounds."""

from dataclasses import replace

import pytest

from olddog import Chat, OlddogError, Socket
from olddog.agent.store import Store
from olddog.agent.tasks.condition_checks import holds
from olddog.agent.tasks.conditions import parse_condition
from olddog.agent.tasks.scheduler import BackBurner
from olddog.evidence.wording import fault_sentence
from olddog.runtime.state import parse_state
from olddog_implants.errors import Fault
from olddog_implants.schema.declarations import Declarations
from olddog_implants.schema.fields import Field
from olddog_implants.schema.scale import Scale
from tests.support.models.scripted_model import END, ScriptedModel
from tests.support.models.scripted_ranker import ScriptedRanker
from tests.support.questions import ABOUT_A_ROOM, ANSWERED, NAMED_QUERY, PRICE, QUERY
from tests.support.sockets import echo
from tests.support.wide_implants import firewall, routes


def scales():
    implant = echo("scales", Field("weight", 9, scale=Scale(places=1, open_above=True)))
    return replace(implant, declarations=Declarations(defaults={"weight": "70"}))


def trusted(implants, message, *script, **options):
    with Socket(*implants) as socket:
        return Chat(socket, ScriptedModel(*script), **options).say(message)


def test_a_trusted_model_is_shown_the_table_that_the_message_is_about():
    model = ScriptedModel(NAMED_QUERY, END, END, "⟦tutorial; room: Flyway; items: Missiles⟧ →")
    with Socket("tutorial", "shipping") as socket:
        chat = Chat(socket, model)
        (answer,) = chat.say(ANSWERED).answers
        assert (answer.text, answer.notes) == (f"⟦price: {PRICE}⟧", ())
        assert answer.query == NAMED_QUERY.strip("⟦⟧ →")
        chat.say("And a bit heavier?")
        assert chat.say(ABOUT_A_ROOM).outcome == "answered"
    shown = [messages for messages, written in model.calls if not written]
    for messages, name in zip(shown, ["shipping", "shipping", "tutorial"], strict=True):
        system, *examples = (message.content for message in messages)
        assert "⟦tutorial; room: name;" in system and "⟦shipping; country: name;" in system
        assert f"⟦{name}; " in "".join(examples[:4])


def test_the_nearest_names_are_those_of_the_implant_that_was_named():
    query = NAMED_QUERY.replace("standard", "standart")
    (answer,) = trusted(["tutorial", "shipping"], ANSWERED, query).answers
    assert answer.notes[-1].startswith("names like 'standart': 'standard'")


def test_an_alias_is_neither_doubted_nor_corrected():
    query = QUERY.replace("standard", "priority")
    (answer,) = trusted(["shipping"], ANSWERED.replace("standard", "priority"), query).answers
    assert (answer.query.rpartition(": ")[2], answer.notes) == ("express", ())
    (answer,) = trusted(["shipping"], ANSWERED, query.replace("2.61", "x")).answers
    assert len(answer.notes) == 1


def test_an_answer_that_rests_on_a_default_says_so():
    (answer,) = trusted([routes()], "What of ::1?", "⟦address: ::1⟧ →").answers
    assert answer.query == "address: ::1; port: 443"
    assert answer.notes == ("the query gives no port, so the default '443' was used",)
    turn = trusted([scales()], "The usual", "⟦scales⟧ →", wording="template")
    assert "For weight 70," in turn.text and turn.answers[0].query == "scales; weight: >=51.1"


def test_a_value_that_the_model_does_not_know_is_asked_for():
    query = NAMED_QUERY.replace("2.61", "?")
    turn = trusted(["tutorial", "shipping"], "To Italy?", query, " That is not in the table.")
    assert (turn.outcome, turn.asked) == ("asked", ("weight",))
    assert turn.text == f"{query} ⟦!missing⟧ What is the weight in kg?"


def test_a_word_for_a_wide_implant_is_declined_in_the_hosts_words():
    turn = trusted([firewall()], "Well?", "⟨0.0.0.1⟩ →", " That is not in the table.")
    assert turn.outcome == "declined" and "named queries only" in turn.spans[-1].text


@pytest.mark.parametrize("fault", Fault)
def test_every_fault_has_a_sentence(fault):
    assert fault_sentence(fault, "why").endswith(" (why).")


def test_a_state_at_an_open_end_is_a_bound_that_reads_back():
    implant = scales()
    state = parse_state(implant, "weight: 70")
    assert parse_state(implant, "weight: >=51.1") == state
    with Socket(implant, live={0: state}) as socket, Store(None) as store:
        turn = Chat(socket, ScriptedRanker()).say("What is my weight now?")
        assert "⟦weight: >=51.1⟧" in turn.text and "Now the weight is >=51.1." in turn.text
        with BackBurner(socket, store) as burner:
            for facts, is_open in ("weight is 5", False), ("weight is >=51.1", True):
                burner.set_live(facts)
                for text in "weight is >=51.1", "answer.weight is >=51.1", "weight > 51.0":
                    assert holds(parse_condition(text, [implant]), socket) == is_open
            with pytest.raises(OlddogError, match="nor an open end"):
                burner.set_live("weight is >=5")


def test_what_needs_words_refuses_a_wide_implant_at_once():
    with Socket(firewall(), "tutorial", microcode=True) as socket, Store(None) as store:

        def chat_with_a_state():
            socket.state = 1
            Chat(socket, "no such model")

        for action in (
            lambda: Chat(socket, "no such model", style="dotted"),
            lambda: Chat(socket, "no such model", style="microcode"),
            lambda: BackBurner(socket, store),
            lambda: parse_condition("firewall.action is deny", socket.implants[::-1]),
            lambda: parse_state(firewall(), "src: 1"),
            chat_with_a_state,
        ):
            with pytest.raises(OlddogError, match="firewall is wider than 32 bits"):
                action()
