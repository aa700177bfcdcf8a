"""`needs` and its kin, against trying every query."""

import itertools
import random

import pytest

import olddog
from olddog_implants.bdd.space import Function
from olddog_implants.compiler.source import Source
from olddog_implants.partial_queries import cases, needed, same_answer, some_query
from olddog_implants.schema.fields import Field, Schema, Vocabulary


def random_field(name, rng):
    bits = rng.randint(1, 3)
    kind = rng.choice(["number", "names", "flags"])
    if kind == "number":
        return Field(name, bits)
    codes = [1 << bit for bit in range(bits)] if kind == "flags" else range(1 << bits)
    chosen = rng.sample(codes, rng.randint(1, len(codes)))
    names = {f"n{code}": code for code in chosen}
    return Field(name, bits, Vocabulary(name, names, flags=kind == "flags"))


def valid_codes(field):
    codes = range(field.top + 1)
    return [c for c in codes if not field.vocabulary or field.vocabulary.names(c) is not None]


class RandomRules(Source):
    """A few random cubes, in a random variable order, which ignore what codes are valid."""

    name, description = "random", ""

    def __init__(self, rng):
        self.provenance = {}
        self.schema = Schema([random_field(name, rng) for name in "abc"], [Field("out", 2)])
        bits = range(self.schema.input_bits)
        self.order = tuple(rng.sample(bits, len(bits)))
        self.rules = [
            ({bit: rng.random() < 0.5 for bit in bits if rng.random() < 0.35}, rng.randrange(4))
            for _ in range(rng.randint(0, 6))
        ]

    def orders(self):
        return [self.order]

    def build(self, space):
        covered, outputs = space.false, [space.false] * 2
        for literals, word in self.rules:
            region = ~covered
            for bit, value in literals.items():
                region &= space.bits[bit] if value else ~space.bits[bit]
            covered |= region
            outputs = [out | region if word >> k & 1 else out for k, out in enumerate(outputs)]
        return Function(space, outputs, covered)


def read(implant, query):
    return implant.diagram.read(sum(query[f.name] << f.shift for f in implant.schema.inputs))


def completions(implant, known):
    fields = implant.schema.inputs
    choices = [[known[f.name]] if f.name in known else valid_codes(f) for f in fields]
    return [dict(zip("abc", codes, strict=True)) for codes in itertools.product(*choices)]


def varies(implant, known, name, codes):
    return any(
        len({read(implant, query | {name: code}) for code in codes}) > 1
        for query in completions(implant, known | {name: 0})
    )


def every_case(implant, query, field):
    groups, previous = {}, None
    for code in valid_codes(field):
        reading = read(implant, query | {field.name: code})
        if reading != previous:
            previous, start = reading, code
        if reading.covered:
            groups.setdefault(reading if field.vocabulary else start, []).append(code)
    return list(groups.values())


@pytest.mark.parametrize("seed", range(60))
def test_partial_queries_agree_with_trying_every_query(seed):
    rng = random.Random(seed)
    implant = olddog.compile(RandomRules(rng), node_limit=10_000)
    fields = implant.schema.inputs
    for _ in range(5):
        known = {f.name: rng.choice(valid_codes(f)) for f in fields if rng.random() < 0.4}
        unknown = [field for field in fields if field.name not in known]
        wanted = [f.name for f in unknown if varies(implant, known, f.name, valid_codes(f))]
        assert sorted(needed(implant, known)) == wanted

        queries = completions(implant, known)
        covered = [query for query in queries if read(implant, query).covered]
        assert some_query(implant, known) in (covered or [None])

        for field in unknown:
            span = range(*sorted(rng.randint(0, field.top + 1) for _ in range(2)))
            codes = [code for code in valid_codes(field) if code in span]
            alike = not varies(implant, known, field.name, codes)
            assert same_answer(implant, known, field.name, span) == alike
            if set(wanted) <= {field.name}:
                groups = every_case(implant, queries[-1], field)
                found = cases(implant, known, field.name, len(groups))
                assert [[code for run in group for code in run] for group in found] == groups
                assert not groups or cases(implant, known, field.name, len(groups) - 1) is None


@pytest.fixture(scope="module")
def rates(tmp_path_factory):
    path = tmp_path_factory.mktemp("rates") / "rates.csv"
    path.write_text(
        "colour,country,weight,price\n"
        "red,DE,<5,1\nblue|green,DE,<5,2\nred|blue|green,DE,5-20,3\nred|blue|green,IT,*,4\n"
        "red|blue|green,FR,*,5\n"
    )
    return olddog.compile(path, outputs="price", aliases={"country": {"IT": "Italy"}})


def test_needs_puts_the_most_telling_input_first(rates):
    assert rates.needs() == ["country", "weight", "colour"]


def test_a_code_with_no_name_does_not_make_an_input_needed(rates):
    assert rates.needs(country="Italy") == []
    assert rates.needs(country="DE", weight=7) == []
    assert rates.needs(country="DE", weight=2) == ["colour"]


def test_needs_faults_as_ask_does(rates):
    with pytest.raises(olddog.QueryError, match="!name"):
        rates.needs(country="Spain")
    with pytest.raises(olddog.QueryError, match="!field"):
        rates.needs(size=1)


def test_the_cases_of_a_whole_word_are_found_without_listing_it(tmp_path):
    path = tmp_path / "nets.csv"
    path.write_text("address,net\n10.0.0.0/8,inside\n11.0.0.1,lone\n12.0.0.0/8,inside\n")
    nets = olddog.compile(path, outputs="net")
    first, lone, last = 10 << 24, (11 << 24) + 1, 12 << 24
    spans = [range(first, 11 << 24), range(lone, lone + 1), range(last, 13 << 24)]
    assert cases(nets, {}, "address", 5) == [[span] for span in spans]
    assert same_answer(nets, {}, "address", spans[0])
    assert not same_answer(nets, {}, "address", range(first, lone))
