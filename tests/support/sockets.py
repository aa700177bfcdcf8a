"""Implants and conversations for the tests of devices."""

from dataclasses import replace
from functools import cache, reduce

import olddog
from olddog_implants.bdd.space import Function
from olddog_implants.compiler.source import Source
from olddog_implants.schema.declaring import fit
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.scale import Scale
from tests.support import ROOT

DEVICES = ["model", "verilator"]
DATA = ROOT / "tests" / "data"


class Cubes(Source):
    """Rules of (mask, pattern, word); the first that matches wins."""

    def __init__(self, name, schema, rules, order=None):
        self.name, self.description, self.provenance = name, "", {}
        self.schema, self.rules, self.order = schema, rules, order

    def orders(self):
        return [tuple(self.order)] if self.order else super().orders()

    def build(self, space):
        outputs, covered = [space.false] * self.schema.output_bits, space.false
        for mask, pattern, word in self.rules:
            tested = [(k, bit) for k, bit in enumerate(space.bits) if mask >> k & 1]
            literals = [bit if pattern >> k & 1 else ~bit for k, bit in tested]
            wins = reduce(lambda a, b: a & b, literals, ~covered)
            outputs = [old | wins if word >> k & 1 else old for k, old in enumerate(outputs)]
            covered |= wins
        return Function(space, outputs, covered)

    def word(self, address):
        matching = (word for mask, pattern, word in self.rules if not (address ^ pattern) & mask)
        return next(matching, None)


class Echo(Source):
    """Gives back its address, so that a query shows how its fields were read."""

    def __init__(self, name, fields):
        self.name, self.description, self.provenance = name, "", {}
        self.schema = Schema(fields, fields)

    def build(self, space):
        return Function(space, space.bits, space.true)


def code_of(field):
    """For a field `x` that cannot be an output: gives its code, and another input back."""
    source = Echo("codes", [Field("a", 3), Field("code", field.bits)])
    source.schema = Schema([Field("a", 3), field], source.schema.outputs)
    return olddog.compile(source)


def numbers(name, bits, rules):
    schema = Schema([Field("key", bits)], [Field("value", 32)])
    return olddog.compile(Cubes(name, schema, rules))


def constant(name, bits, word):
    return numbers(name, bits, [(0, 0, word)])


def echo(name, *fields):
    return olddog.compile(Echo(name, fields))


def declared(implant, **declarations):
    return replace(implant, declarations=fit(implant.schema, declarations))


@cache
def tutorial():
    return olddog.Implant.load("tutorial")


@cache
def pairs():
    return olddog.Implant.load(DATA / "pairs.toml")


ODD_NAMES = ["Côte d'Ivoire", "東京", 'a "b"; c', "x, y", "back\\slash", "⟦⟧⟨⟩", "t: u", "✨→", "É"]


@cache
def odd():
    """Names that need escapes, and numbers of every kind."""
    places = Vocabulary("odd places", {name: code for code, name in enumerate(ODD_NAMES, 1)})
    marks = Vocabulary("marks", {"x, y": 1, "Ünï": 2, "z": 8}, flags=True)
    implant = echo(
        'odd "one"',
        Field("place", 4, places),
        Field("mark; s", 4, marks),
        Field("price", 12, scale=Scale(places=2, minimum=-1000, open_above=True)),
        Field("day", 9, scale=Scale(date=True, minimum=738_850, open_below=True)),
        Field("n", 3),
    )
    return declared(implant, aliases={"place": {"東京": ["Tokyo"]}}, defaults={"n": "5"})


@cache
def wide():
    """Wide fields of every kind, and narrow ones that straddle words."""
    protocols = Vocabulary("protocols", {"tcp": 6, "udp": 17})
    options = Vocabulary("options", {f"o{bit}": 1 << bit for bit in (0, 31, 32, 39)}, flags=True)
    implant = echo(
        "wide",
        Field("protocol", 8, protocols),
        Field("host", 128),
        Field("sum", 44, scale=Scale(places=2, minimum=-(2**40), open_above=True)),
        Field("options", 40, options),
        Field("port", 16),
    )
    return declared(implant, aliases={"protocol": {"udp": ["datagram"]}}, defaults={"port": "80"})


@cache
def calls():
    """Times, a digit string and unlisted names. It gives its address."""
    towns = Vocabulary("towns", {"Köln": 0, "КИЇВ": 1, "other": 2})
    inputs = [
        Field("town", 2, towns, unlisted=2),
        Field("number", 28, scale=Scale(prefix=7)),
        Field("at", 11, scale=Scale(time=60)),
        Field("until", 17, scale=Scale(time=1)),
    ]
    source = Echo("calls", [Field("code", 30), *inputs[2:]])
    source.schema = Schema(inputs, source.schema.outputs)
    return olddog.compile(source)


def say(socket, text):
    """Feed a whole text, and give it back with what was forced in place."""
    rest, result = text.encode() if isinstance(text, str) else text, b""
    while rest:
        reply = socket.feed(rest)
        result += rest[: reply.taken] + reply.forced
        rest = rest[reply.taken :]
    return result.decode(errors="backslashreplace")


def forced(socket, text):
    """What the text's last byte forces. Nothing before it may trigger."""
    reply = socket.feed(text.encode())
    assert reply.taken == len(text.encode()), reply
    return reply.forced.decode()
