"""What `trust` and `wording` mean for a chat with tasks. The model is scripted."""

import json

import pytest

from olddog import Socket
from olddog.agent.store import Store
from olddog.agent.tasks.directives import directives_in
from olddog.agent.tasks.scheduler import BackBurner
from olddog.agent.tasks.task_chat import TaskChat
from olddog.runtime.spans import Span
from olddog_implants.errors import OlddogError
from tests.support.models.scripted_model import ScriptedModel
from tests.support.questions import ANSWERED, PRICE, QUERY, SENTENCE


@pytest.fixture
def burner():
    with Socket("shipping") as socket, Store() as store, BackBurner(socket, store) as burner:
        yield burner


def test_evidence_is_refused(burner):
    with pytest.raises(OlddogError, match="cannot have trust 'evidence'"):
        TaskChat(burner, ScriptedModel(), trust="evidence")


def test_only_the_hosts_spans_are_stored_with_a_source(burner):
    turn = TaskChat(burner, ScriptedModel(QUERY, " It is 5."), wording="template").say(ANSWERED)
    ((stored,),) = burner.store.run("SELECT reply FROM history")
    expected = [[QUERY, False], [f" ⟦price: {PRICE}⟧", True], [f" {SENTENCE}", False, "host"]]
    assert json.loads(stored) == expected
    assert burner.history.entries()[0].spans == turn.spans


def test_a_name_in_the_hosts_sentence_gives_no_orders():
    assert list(directives_in([Span("It is [cancel: 1].", source="host")])) == []
