"""`/v1/completions`, and the errors that all routes share. The model is scripted."""

import openai
import pytest
from openai.types import Completion

from tests.support.clerk import QUESTION, REPLY
from tests.support.models.scripted_server import STOP

pytestmark = pytest.mark.filterwarnings("ignore:deprecated")

BODIES = {
    "/v1/chat/completions": lambda content: {"messages": [{"role": "user", "content": content}]},
    "/v1/responses": lambda content: {"input": [{"role": "user", "content": content}]},
    "/v1/completions": lambda content: {"prompt": content},
}


def completed(site, prompt, **options):
    return site.client.completions.create(model="a", prompt=prompt, **options)


def test_a_prompt_is_the_users_message(site):
    whole = Completion.model_validate(completed(site, [QUESTION]).to_dict())
    assert (whole.choices[0].text, whole.olddog["outcome"]) == (REPLY, "answered")
    *chunks, last = completed(site, QUESTION, stream=True, stream_options={"include_usage": True})
    assert ("".join(chunk.choices[0].text for chunk in chunks), last.usage) == (REPLY, whole.usage)
    assert Completion.model_validate(chunks[-1].to_dict()).choices[0].finish_reason == "stop"


@pytest.mark.parametrize(
    "form",
    [
        "system: Be brief.\nuser: {}\nassistant: {}\nuser: {}\nassistant: ",
        "System: Be brief.\nHuman: {}\nAI: {}\nHuman: {}",
    ],
)
def test_a_chat_that_is_written_out_is_read_by_turns(checked, form):
    prompt = form.format("What does express to Spain cost?", "Is it 5 kg?", "Two kilos.")
    [answer] = completed(checked, prompt).olddog["answers"]
    assert answer["query"] == "country: ES; weight: 2.00; service: express"
    assert checked.engine.requests[0]["messages"][0]["content"].endswith("Be brief.")


def test_the_model_cannot_write_the_users_next_line(site):
    site.script([*"How heavy?\nuser: 5 kg", STOP])
    assert completed(site, "user: Hi\nassistant: ").choices[0].text == "How heavy?"


@pytest.mark.parametrize(
    ("prompt", "options", "message"),
    [(["a", "b"], {}, "one text"), ([1], {}, "one text"), ("a", {"echo": True}, "echo is not")],
)
def test_what_a_completion_cannot_do(site, prompt, options, message):
    with pytest.raises(openai.BadRequestError, match=message):
        completed(site, prompt, **options)


def refusal(site, path, body):
    status, said = site.http("POST", path, body)
    assert said["error"].keys() == {"message", "type", "param", "code"}
    return status, said["error"]["message"]


@pytest.mark.parametrize("path", BODIES)
def test_bad_input_gets_a_clear_error(site, path):
    body = BODIES[path]
    for half in (body("cut \ud83d"), body("\ude00"), b'{"user": "\xed\xa0\xbd"}'):
        status, message = refusal(site, path, half)
        assert (status, "lone surrogate" in message) == (400, True)
    for large in (body("x" * 2**21), iter([b" " * 2**21])):
        assert refusal(site, path, large) == (413, "the request's body is larger than 1 MiB")
    kind = "input_image" if path == "/v1/responses" else "image_url"
    status, message = refusal(site, path, body([{"type": kind}]))
    assert status == 400
    assert ("one text" if path == "/v1/completions" else f"a part of type '{kind}'") in message
    assert site.http("POST", path, body("whole 😀"))[0] == 200
