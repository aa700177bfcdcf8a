"""Implants of more than 32 bits, for the tests of what is built on a socket."""

import random
from dataclasses import replace
from functools import cache
from ipaddress import ip_network

import olddog
from olddog_implants.schema.declarations import Declarations
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.scale import Scale
from tests.support.sockets import Cubes, echo

BIG = 2**100 + 1  # neither a double nor a decimal of 28 digits holds it
_ACTION = Field("action", 2, Vocabulary("action", {"deny": 0, "allow": 1, "log": 2}))


def wide_cubes(inputs, outputs, count=4):
    """Random rules. The first tests every bit, and sets every bit."""

    def fields(name, bits):
        return [Field(f"{name}{at}", min(128, bits - at)) for at in range(0, bits, 128)]

    bits = random.Random(inputs + outputs).getrandbits
    rules = [((1 << inputs) - 1, bits(inputs), (1 << outputs) - 1)]
    rules += [(bits(inputs) | bits(inputs), bits(inputs), bits(outputs)) for _ in range(count - 1)]
    return Cubes("wide", Schema(fields("key", inputs), fields("value", outputs)), rules)


def telling_addresses(table):
    """Each rule's, and those that differ from the first rule's in one bit."""
    patterns = [pattern for _, pattern, _ in table.rules]
    return patterns + [patterns[0] ^ 1 << bit for bit in range(table.schema.input_bits)]


def _by_rules(name, inputs, *rules, **declared):
    """A rule is an action, and for some inputs a code or a network."""
    schema, cubes = Schema(inputs, [_ACTION]), []
    for action, values in rules:
        mask = pattern = 0
        for field in (field for field in schema.inputs if field.name in values):
            code, own = values[field.name], field.top
            if isinstance(code, str):
                network = ip_network(code)
                code, own = int(network.network_address), int(network.netmask)
            mask, pattern = mask | own << field.shift, pattern | code << field.shift
        cubes.append((mask, pattern, _ACTION.vocabulary.code(action)))
    implant = olddog.compile(Cubes(name, schema, cubes))
    return replace(implant, declarations=Declarations(**declared))


@cache
def firewall():
    protocols = Vocabulary("protocol", {"tcp": 0, "udp": 1, "icmp": 2})
    ends = [Field("src", 32), Field("dst", 32), Field("src_port", 16), Field("dst_port", 16)]
    return _by_rules(
        "firewall",
        [*ends, Field("protocol", 2, protocols)],
        ("log", {"src": "10.0.0.0/8", "src_port": 53, "protocol": 1}),
        ("allow", {"src": "10.0.0.0/8", "dst": "192.168.1.0/24", "dst_port": 443, "protocol": 0}),
        ("deny", {}),
        aliases={"protocol": {"icmp": ("ping",)}},
    )


@cache
def routes():
    return _by_rules(
        "routes",
        [Field("address", 128), Field("port", 16)],
        ("log", {"address": "2001:db8::12:30/128", "port": 443}),
        ("allow", {"address": "2001:db8::/32", "port": 443}),
        ("deny", {"address": "2000::/3"}),
        ("deny", {"address": "::/127"}),
        defaults={"port": "443"},
    )


@cache
def ledger():
    """It gives its inputs back."""
    return echo("ledger", Field("serial", 120), Field("balance", 120, scale=Scale(2, -(10**30))))
