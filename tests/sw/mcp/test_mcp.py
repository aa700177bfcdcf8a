"""`olddog mcp`, through the SDK's own client."""

import asyncio
import json
import os
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

import olddog
from olddog import Socket
from olddog.mcp.server import make_server
from olddog_implants.schema.fields import Field
from tests.support.sockets import echo, odd, tutorial
from tests.support.wide_implants import BIG, ledger, routes

ODD = {"place": "東京", "mark_s": ["x, y"], "price": 9.9, "day": "2024-02-29", "n": 3.0}


def session(server, *calls):
    async def talk():
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            return tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(talk())


@pytest.fixture(scope="module")
def server():
    clash = echo("run microcode", Field("a b", 8), Field("a_b", 8))
    with Socket(tutorial(), odd(), clash, echo("ip", Field("at", 32))) as socket:
        yield make_server(socket)


def test_the_command_serves_on_its_standard_streams():
    arguments = ["-m", "olddog", "mcp", "-i", "tutorial", "--live", "0=121.0.0.0"]
    tools, (looked_up, ran) = session(
        StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)),
        ("tutorial", {"room": "flyway", "items": ["Missiles"]}),
        ("run_microcode", {"program": "load MAR MDR\r\nget MDR"}),
    )
    assert list(tools) == ["tutorial", "run_microcode"]
    assert looked_up.structured_content == {"next": "Bomb Torizo", "gain": ["Bombs"]}
    assert json.loads(looked_up.content[0].text) == looked_up.structured_content
    assert ran.structured_content["answers"] == ["#121.0.0.0"]
    assert ran.structured_content["registers"] == {"MDR": 121 << 24}


def test_tools_are_typed_and_named_so_that_any_api_takes_them(server):
    tools, _ = session(server)
    assert list(tools) == ["tutorial", "odd_one", "run_microcode_2", "ip", "run_microcode"]
    for tool in tools.values():
        assert all(
            re.fullmatch(r"[\w-]{1,64}", key, re.A) for key in tool.input_schema["properties"]
        )
    inputs = tools["odd_one"].input_schema["properties"]
    kinds = ["string", "array", ["number", "string"], "string", "integer"]
    assert [each["type"] for each in inputs.values()] == kinds
    assert "東京" in inputs["place"]["description"]
    assert '"tutorial": room #255.0.0.0' in tools["run_microcode"].description


def test_values_of_every_kind_go_there_and_back(server):
    _, results = session(
        server,
        ("odd_one", ODD),
        ("run_microcode_2", {"a_b": 1, "a_b_2": 2}),
        ("ip", {"at": "10.0.0.1"}),
    )
    assert [result.structured_content for result in results] == [
        {"place": "東京", "mark; s": ["x, y"], "price": "9.90", "day": "2024-02-29", "n": 3},
        {"a b": 1, "a_b": 2},
        {"at": 0x0A000001},
    ]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("tutorial", {"room": "France", "items": []}, "!name: 'France'"),
        ("tutorial", {"room": "Climb"}, "'items' is a required"),
        ("tutorial", {"room": "Climb", "items": [], "hp": 3}, "'hp' was unexpected"),
        ("odd_one", {**ODD, "n": True}, "n: True is not of type"),
        ("odd_one", {**ODD, "n": 8}, "!range"),
        ("odd_one", {**ODD, "price": 9.999}, "!range"),
        ("odd_one", {**ODD, "day": "29 Feb"}, "!syntax"),
        (
            "run_microcode",
            {"program": "divide 1 0 r0\nget r0"},
            "line 1: !divide — the divisor is 0",
        ),
        ("run_microcode", {"program": "set 1 r0"}, "nothing ran"),
        ("run_microcode", {"program": "\n" * 20_000}, "the limit is 16,384"),
        ("nothing", {}, "there is no tool"),
    ],
)
def test_what_has_no_answer_is_an_error_that_the_model_can_read(server, tool, arguments, message):
    _, [result] = session(server, (tool, arguments))
    assert result.is_error
    assert message in result.content[0].text


def test_a_call_sees_nothing_of_the_one_before(server):
    program = 'add r0 1 r0\nget_decimal r0\ndecode 10\nselect "ip"\n'
    _, results = session(server, *[("run_microcode", {"program": program})] * 2)
    answers = [result.structured_content["answers"] for result in results]
    assert answers == [["1", '"Parlor"', '"ip"']] * 2


def test_a_tool_takes_aliases_and_leaves_out_defaults():
    declared = {"aliases": {"items": {"Missiles": "rockets"}}, "defaults": {"room": "Flyway"}}
    with Socket(olddog.compile("tutorial", **declared)) as socket:
        tools, (result,) = session(make_server(socket), ("tutorial", {"items": ["rockets"]}))
    schema = tools["tutorial"].input_schema
    assert schema["required"] == ["items"]
    assert schema["properties"]["room"]["description"].endswith("If left out: Flyway")
    assert result.structured_content == {"next": "Bomb Torizo", "gain": ["Bombs"]}


def test_a_long_number_loses_no_digit_in_either_direction():
    with Socket(ledger(), routes()) as socket:
        tools, (text, exact, address, ran, *rounded) = session(
            make_server(socket),
            ("ledger", {"serial": str(BIG), "balance": f"-{BIG // 1000}.01"}),
            ("ledger", {"serial": 2**60 + 1, "balance": 1.5}),
            ("routes", {"address": "2001:db8::12:30"}),
            ("run_microcode", {"program": "load MAR MDR\nget MDR"}),
            ("ledger", {"serial": float(BIG), "balance": 0}),
            ("ledger", {"serial": 1152921504606847000, "balance": 0}),  # JavaScript's 2^60 + 1
            ("ledger", {"serial": 0, "balance": 123456789012345.67}),
        )
    assert text.structured_content == {"serial": str(BIG), "balance": f"-{BIG // 1000}.01"}
    assert exact.structured_content == {"serial": str(2**60 + 1), "balance": "1.50"}
    assert address.structured_content == {"action": "log"}
    assert all(each.is_error and "as a string" in each.content[0].text for each in rounded)
    assert ran.is_error and "!width" in ran.structured_content["faults"][0]
    assert "ledger is wider than 32 bits" in tools["run_microcode"].description
