"""`/v1/responses`, checked by the `openai` package's own types. The model is scripted."""

import openai
import pytest
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from tests.support.clerk import ORDER, QUESTION, REPLY
from tests.support.models.scripted_server import STOP, calling, ending

FIND = {"type": "function", "name": "find_order", "parameters": {"type": "object"}}
EVENTS = TypeAdapter(ResponseStreamEvent)


class Quote(BaseModel):
    price: float


def streamed(site, given, **options):
    """The response and the kinds of its events, once those are known to add up to it."""
    events = site.client.responses.create(model="a", input=given, stream=True, **options)
    events = [EVENTS.validate_python(each.to_dict()) for each in events]
    response = events[-1].response
    assert [each.sequence_number for each in events] == list(range(len(events)))
    assert [e.item for e in events if e.type == "response.output_item.done"] == response.output
    deltas = (each.delta for each in events if each.type == "response.output_text.delta")
    assert "".join(deltas) == response.output_text
    return response, list(dict.fromkeys(each.type.removeprefix("response.") for each in events))


def test_text(site):
    whole = site.client.responses.create(model="a", input=QUESTION, instructions="Be brief.")
    Response.model_validate(whole.to_dict())
    assert (whole.output_text, whole.status, whole.olddog["outcome"]) == (
        REPLY,
        "completed",
        "answered",
    )
    assert site.engine.requests[0]["messages"][0]["content"].endswith("Be brief.")
    response, kinds = streamed(site, QUESTION)
    assert (response.output_text, response.usage.output_tokens) == (
        REPLY,
        whole.usage.output_tokens,
    )
    assert kinds == [
        *("created", "in_progress", "output_item.added", "content_part.added"),
        *("output_text.delta", "output_text.done", "content_part.done", "output_item.done"),
        "completed",
    ]
    history = [
        {"role": "user", "content": QUESTION},
        *whole.output,
        {"role": "user", "content": "Hi"},
    ]
    assert streamed(site, history)[0].output_text == "Hello, after 1 answers."


def test_a_limit_and_an_empty_reply(site):
    response, kinds = streamed(site, "Hi", max_output_tokens=1)
    assert (response.output_text, kinds[-1]) == ("Hello", "incomplete")
    site.script([STOP])
    assert streamed(site, "Hi")[0].output[0].content[0].text == ""


def test_a_function_call_and_its_output(site):
    site.script(["Let me see.", *calling("find_order", '{"order": "A7"}')], ["Here.", STOP])
    response, kinds = streamed(site, ORDER, tools=[FIND])
    _, call = response.output
    assert (call.name, call.arguments) == ("find_order", '{"order": "A7"}')
    assert "function_call_arguments.done" in kinds
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "transit"}
    given = [{"role": "user", "content": ORDER}, *response.output, result]
    assert streamed(site, given, tools=[FIND])[0].output_text == "Here."
    *_, called, answered = site.engine.requests[-1]["messages"]
    assert (called["content"], called["tool_calls"][0]["id"]) == ("Let me see.", call.call_id)
    assert (answered["role"], answered["content"]) == ("tool", "transit")


def test_json_a_required_call_and_a_refusal(checked):
    with checked.client.responses.stream(model="a", input=QUESTION, text_format=Quote) as stream:
        assert stream.get_final_response().output_parsed == Quote(price=12.2)
    choice = {"type": "function", "name": "find_order"}
    [call] = streamed(checked, QUESTION, tools=[FIND], tool_choice=choice)[0].output
    assert call.arguments == '{"price": 12.2}'
    form = {"type": "json_schema", "name": "Quote", "schema": Quote.model_json_schema()}
    response, kinds = streamed(checked, "What does express to Spain cost?", text={"format": form})
    assert response.output[0].content[0].refusal == "What is the weight in kg?"
    assert "refusal.delta" in kinds


def test_a_failure_in_a_stream_is_raised(site):
    site.script(["Hel", 0.05, ending("error")])
    with pytest.raises(openai.APIError, match="broke off"):
        streamed(site, "Hi")


@pytest.mark.parametrize(
    "options",
    [
        {"previous_response_id": "resp_1"},
        {"conversation": "conv_1"},
        {"background": True},
        {"prompt": {"id": "pmpt_1"}},
        {"input": [{"type": "item_reference", "id": "msg_1"}]},
    ],
    ids=str,
)
def test_there_is_no_state(site, options):
    with pytest.raises(openai.BadRequestError, match="stores no responses"):
        site.client.responses.create(**{"model": "a", "input": "Hi", **options})


def test_nothing_is_stored_and_no_tool_is_built_in(site):
    response = site.client.responses.create(model="a", input="Hi", store=True)
    with pytest.raises(openai.NotFoundError, match="stores no responses"):
        site.client.responses.retrieve(response.id)
    with pytest.raises(openai.BadRequestError, match="not a tool of type 'web_search'"):
        site.client.responses.create(model="a", input="Hi", tools=[{"type": "web_search"}])
