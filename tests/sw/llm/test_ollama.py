"""A real Ollama, running SmolLM2-135M from an imported file."""

import json

import pytest

from olddog import Chat, Socket, Span
from olddog.llm import open_model
from olddog.llm.interface import Job, Message, OutOfTokens
from tests.support.sockets import forced, tutorial

pytestmark = pytest.mark.slow

COUNT = [Message("user", "Count to 20.")]
LEAVES_THE_LAST_OPEN = """\
{{- range $i, $_ := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if gt (len (slice $.Messages $i)) 1 }}<|im_end|>
{{ else if ne .Role "assistant" }}<|im_end|>
<|im_start|>assistant
{{ end }}{{ end }}"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    from tests.support.models.llama_server import smollm_gguf
    from tests.support.models.ollama import ollama

    imported = f"FROM {smollm_gguf()}\nPARAMETER num_thread 1\n"
    templated = f'{imported}TEMPLATE """{LEAVES_THE_LAST_OPEN}"""\n'
    models = {"imported": imported, "templated": templated}
    with ollama(tmp_path_factory.mktemp("ollama"), models) as url:
        yield url


@pytest.mark.parametrize(("name", "prefills"), [("templated", True), ("imported", False)])
def test_the_template_decides_how_the_same_weights_are_resumed(url, name, prefills):
    model = open_model(url, model=name)
    assert next(model.write(COUNT, b"1, 2, 3,", None))
    assert model._learned.prefills is prefills


def test_the_model_asks_and_goes_on(url, caplog):
    with Socket(tutorial()) as socket:
        chat = Chat(socket, open_model(url, model="imported"), max_tokens=30)
        query, answer, prose, *_ = chat.say("What is next for room Flyway with Missiles?").spans
        socket.reset()
        assert answer == Span(forced(socket, query.text), forced=True)
    assert "room: Flyway" in query.text
    assert prose.text.strip() and not prose.forced
    assert "refuses" not in caplog.text


def test_its_limit_is_no_full_context_and_its_counts_are_exact(url):
    job = Job()
    with pytest.raises(OutOfTokens):
        list(open_model(url, model="imported").for_job(job).with_limit(3).write(COUNT, b"", None))
    assert (job.usage.completion_tokens, job.usage.is_estimate) == (3, False)


def test_it_is_held_to_a_json_schema(url):
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    text = b"".join(open_model(url, model="imported").with_limit(30).write_json(COUNT, schema))
    assert isinstance(json.loads(text)["ok"], bool)
