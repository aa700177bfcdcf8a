"""Fuzzes the DMN reader, through whole files or through the FEEL in a table's cells.

A model must be refused in one line, or give BDDs that agree with its rules, and queries that can
be read back.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

import atheris

with atheris.instrument_imports(include=["olddog_implants"]):
    from olddog_implants.bdd.points import value_at
    from olddog_implants.bdd.space import Space
    from olddog_implants.errors import OlddogError
    from olddog_implants.schema.terms import parse_terms, query_label
    from olddog_implants.sources.dmn import open_dmn

POLICIES = [
    *(f'hitPolicy="{name}"' for name in ("FIRST", "UNIQUE", "ANY", "PRIORITY", "OUTPUT ORDER")),
    *(f'hitPolicy="COLLECT" aggregation="{name}"' for name in ("SUM", "MIN", "MAX", "COUNT")),
]
MODEL = """<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/">
<itemDefinition name="t"><itemComponent name="b"><typeRef>string</typeRef></itemComponent>
</itemDefinition><inputData name="a"><variable typeRef="t"/></inputData>
<decision name="d"><decisionTable {policy}>
<input><inputExpression><text>x</text></inputExpression><inputValues>{}</inputValues></input>
<input><inputExpression><text>a.b</text></inputExpression></input>
<output><outputValues>{}</outputValues><defaultOutputEntry>{}</defaultOutputEntry></output>
<rule><inputEntry>{}</inputEntry><inputEntry>{}</inputEntry><outputEntry>{}</outputEntry></rule>
<rule><inputEntry>{}</inputEntry><inputEntry>{}</inputEntry><outputEntry>{}</outputEntry></rule>
</decisionTable></decision></definitions>"""
# A byte for the policy, and then the model's nine texts.
CELLS = [
    b'0[0..9]|1,2,3|3|<5.5|"a","b"|1|not(2,]3..4[)|not("a",null)|2',
    b'3|"x","y"||>date("2024-01-01")|true|"y"|[@"2023-01-01"..@"2025-01-01")|-|"x"',
    b'5||-1e2|<=time("10:00:00")|"\\u00e9"|.5|-|!="b"|-7',
    b'4|>0,null||>=date and time("2024-01-01T00:00:00")||1||""|null',
    b'6|||1|-|@"0001-01-01"|2|-|date("9999-12-31")',
]


def from_cells(data: bytes) -> bytes:
    texts = [*data[1:].decode(errors="replace").split("|"), *[""] * 9][:9]
    policy = POLICIES[int.from_bytes(data[:1]) % 16 % len(POLICIES)]
    return MODEL.format(*(f"<text>{escape(text)}</text>" for text in texts), policy=policy).encode()


@cache
def space_of(bits: int) -> Space:
    return Space(range(bits)[::-1], 100_000)


def check(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    try:
        source = open_dmn(path)
        schema = source.schema
        function = source.build(space := space_of(schema.input_bits))
    except OlddogError as error:
        assert "\n" not in str(error) and str(error).startswith(str(path))
        return
    assert all("\n" not in warning for warning in source.warnings())
    queries = source.queries(space)
    regions = [queries.all & ~function.covered, *(turn.hit for turn in queries.turns(source.rules))]
    for address in (queries.example(region) for region in regions if region.satisfiable()):
        assert parse_terms(schema.inputs, query_label(schema, address)) == address
        assert value_at(space, [function.covered], address) == bool(source.explain(address))
        if (hits := source.hits(address)) and schema is source.row_schema:
            assert value_at(space, function.outputs, address) == hits[0].word


if __name__ == "__main__":
    if sys.argv[1:2] not in (["xml"], ["feel"]):
        sys.exit("usage: fuzz_dmn.py xml|feel [libFuzzer options]")
    is_xml = sys.argv.pop(1) == "xml"
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "model.dmn")
        for number, cells in enumerate(CELLS):
            Path(corpus, str(number)).write_bytes(from_cells(cells) if is_xml else cells)
        atheris.Setup([*sys.argv, corpus], lambda d: check(file, d if is_xml else from_cells(d)))
        atheris.Fuzz()
