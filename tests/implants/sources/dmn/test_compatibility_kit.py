"""Models of the DMN Technology Compatibility Kit give their expected results."""

from decimal import Decimal
from xml.etree import ElementTree

import olddog
from olddog_implants.schema.notation import escape
from tests.support import outside_data


def value_of(node):
    if (items := node.find("{*}list")) is not None:
        return [value_of(item) for item in items]
    if parts := node.findall("{*}component"):
        return {part.get("name"): value_of(part) for part in parts}
    value = node.find("{*}value")
    return Decimal(value.text) if "xsd:decimal" in value.attrib.values() else value.text


def test_every_model_on_ask_and_on_a_device():
    models = sorted(outside_data("dmn").glob("*.dmn"))
    assert models
    for path in models:
        implant = olddog.compile(path)
        cases = ElementTree.parse(path.with_name(f"{path.stem}-test-01.xml")).findall("{*}testCase")
        assert cases
        for case in cases:
            inputs = {node.get("name"): value_of(node) for node in case.findall("{*}inputNode")}
            result = case.find("{*}resultNode")
            expected = value_of(result.find("{*}expected"))
            rows = expected if isinstance(expected, list) else [expected]
            rows = [row if isinstance(row, dict) else {result.get("name"): row} for row in rows]
            assert implant.ask(**inputs) == (rows if isinstance(expected, list) else rows[0])

            query = "; ".join(f"{name}: {value}" for name, value in inputs.items())
            terms = (f"{name}: {', '.join(str(row[name]) for row in rows)}" for name in rows[0])
            with olddog.Socket(implant, device="model") as socket:
                forced = socket.feed(f"⟦{query}⟧ →".encode()).forced.decode()
            assert forced == f" ⟦{'; '.join(map(escape, terms))}⟧"
