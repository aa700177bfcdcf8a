"""A client of `olddog mcp`, with the tools, arguments and results of d3380a3."""

import asyncio
import os
import sys

import pytest

from tests.compatibility.support import assert_has

mcp = pytest.importorskip("mcp")

DOOR = {"room": "hall", "keys": ["Red"], "heat": 20.5, "day": "2025-01-31"}


def test_the_tools():
    arguments = ["-m", "olddog", "mcp", "-i", "tutorial", "-i", "tables/doors.implant"]
    arguments += ["-i", "tables/networks.implant", "--live", "0=121.0.0.0"]
    arguments += ["--device", "model", "--limit", "10", "--ascii"]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    calls = [
        ("tutorial", {"room": "Flyway", "items": ["Missiles"]}),
        ("doors", DOOR),
        ("doors", DOOR | {"heat": "-99.5"}),
        ("networks", {"network": "10.1.2.3"}),
        ("networks", {"network": 0x0A010203}),
        ("tutorial", {"room": "France", "items": []}),
        ("run_microcode", {"program": "load MAR MDR\nget MDR\n"}),
        ("run_microcode", {"program": "again:\njump again\nget r0\n"}),
    ]

    async def talk():
        async with mcp.Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(*call) for call in calls]

    tools, (*answers, unlisted, ran, endless) = asyncio.run(asyncio.wait_for(talk(), 120))
    required = {tool.name: set(tool.input_schema["required"]) for tool in tools}
    assert_has(required, {name: set(given) for name, given in calls})

    door = {"next": "Cellar", "take": ["Blue"], "toll": "1.25", "until": "2025-02-01"}
    site = {"site": "東京", "vlan": 20}
    wanted = [{"next": "Bomb Torizo", "gain": ["Bombs"]}, door, door, site, site]
    assert_has([answer.structured_content for answer in answers], wanted)
    assert unlisted.is_error and "!name" in unlisted.content[0].text

    wanted = {"answers": ["#121.0.0.0"], "faults": [], "registers": {"MDR": 121 << 24}}
    assert_has(ran.structured_content, wanted | {"clocks": None})
    spans = ran.structured_content["spans"]
    assert [span["text"].strip() for span in spans if span["forced"]] == ["==>#121.0.0.0"]
    assert (ran.is_error, endless.is_error) == (False, True)
    assert "!limit" in endless.structured_content["faults"][0]
