"""`trust="evidence"` with scripted models that cannot rank, and so write a draft."""

from contextlib import ExitStack

import pytest

from olddog import Chat, Socket
from olddog.llm import open_model
from olddog.runtime.spans import Span
from tests.support.models.scripted_model import END, ScriptedModel
from tests.support.models.scripted_ranker import ScriptedRanker
from tests.support.models.scripted_server import STOP, scripted_server
from tests.support.questions import (
    ANSWERED,
    BY_OUTCOME,
    EXPLAINED,
    EXPRESS_PRICE,
    NAMED_QUERY,
    PRICE,
    QUERY,
    SENTENCE,
)
from tests.support.sockets import forced

WRONG_QUERY = QUERY.replace("standard", "express")


@pytest.fixture(params=["scripted", "server", "no grammar"])
def say(request):
    """The model writes each of `texts` after a forced answer."""
    with ExitStack() as stack:

        def say(message, *texts, **options):
            if request.param == "server":
                server = stack.enter_context(scripted_server(*([text, STOP] for text in texts)))
                model, options["trust"] = open_model(server.url), "evidence"
            elif request.param == "scripted":
                model, options["trust"] = ScriptedModel(*texts), "evidence"
            else:
                model, options["grammar"] = ScriptedRanker(*texts), False
            chat = Chat(stack.enter_context(Socket("shipping")), model, **options)
            assert "".join(span.text for span in chat.stream(message)) == chat.last_turn.text
            return chat.last_turn

        yield say


def test_a_query_that_passes_is_shown_as_the_models(say):
    turn = say(ANSWERED, f"It is 5, I guess. {QUERY}", " So it is 7.")
    assert (turn.outcome, turn.spans[0]) == ("answered", Span(QUERY))
    assert turn.text.endswith(EXPLAINED) and "So it" not in turn.text


@pytest.mark.parametrize("wording", [None, "model"])
@pytest.mark.parametrize("kind", BY_OUTCOME)
def test_a_query_that_fails_shows_neither_a_value_nor_its_prose(say, wording, kind):
    texts = f"Surely {EXPRESS_PRICE}: {WRONG_QUERY}", f" Surely {EXPRESS_PRICE}."
    turn = say(BY_OUTCOME[kind], *texts, wording=wording)
    assert turn.outcome in {"declined": ["declined"], "none": ["none", "asked"]}.get(
        kind, ["asked"]
    )
    assert all(answer.is_fault for answer in turn.answers)
    assert EXPRESS_PRICE not in turn.text and "Surely" not in turn.text


def test_the_host_writes_the_query_that_a_model_did_not(say):
    turn = say(ANSWERED, "It is 5.")
    assert turn.spans[0] == Span(QUERY, source="host") and "It is 5" not in turn.text


def test_a_drafts_wording_is_verified(say):
    assert (
        Span(f" Just €{PRICE}.") in say(ANSWERED, QUERY, f" Just €{PRICE}.", wording="model").spans
    )
    assert SENTENCE in say(ANSWERED, QUERY, " Just €5.", wording="model").text


def test_a_limit_counts_only_for_prose_that_is_shown(say):
    assert say(ANSWERED, "Let me think about it", max_tokens=1).cut_short is None


def test_small_talk_passes(say):
    assert say("Hello", "Good day.").spans == (Span("Good day."),)


def test_the_user_settles_a_disagreement():
    with Socket("shipping") as socket:
        chat = Chat(socket, ScriptedModel(WRONG_QUERY, END, QUERY, END), trust="evidence")
        assert chat.say(ANSWERED).asked == ("service",)
        assert chat.say("standard").text.endswith(EXPLAINED)


def test_a_draft_goes_to_the_implant_that_the_message_is_about():
    with Socket("tutorial", "shipping") as socket:
        for draft, source in (NAMED_QUERY, "model"), (QUERY, "host"):
            turn = Chat(socket, ScriptedModel(draft), trust="evidence").say(ANSWERED)
            assert turn.spans[0] == Span(NAMED_QUERY, source=source)
        assert "Pit Room" in forced(socket, "⟦room: Climb⟧ →")


def test_a_draft_may_use_an_alias(say):
    query = QUERY.replace("standard", "priority")
    turn = say(ANSWERED.replace("standard", "express"), query, ".")
    assert (turn.outcome, turn.spans[0]) == ("answered", Span(query))
    assert say(ANSWERED, query, ".").asked == ("service",)
