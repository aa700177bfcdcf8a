import datetime
import hashlib
import json
import struct
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olddog
from olddog.symbolic import Field, Formula
from olddog_implants.file_format import implant_from_bytes, implant_to_bytes

# Written by the first release. Never write it again: later releases must open these very bytes.
GOLDEN_PATH = Path(__file__).with_name("format1.implant")
GOLDEN = GOLDEN_PATH.read_bytes()
HEADER_END = 24 + struct.unpack_from("<I", GOLDEN, 12)[0]
HEADER, BODY = json.loads(GOLDEN[24:HEADER_END]), GOLDEN[HEADER_END:-32]
NODES = HEADER["nodes"]


def sealed(header=HEADER, body=BODY, version=1):
    """A file with a right checksum, as docs/reference/format.md describes it."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    length = 24 + len(text) + len(body) + 32
    content = b"\x89OLDDOG\n" + struct.pack("<IIQ", version, len(text), length) + text + body
    return content + hashlib.sha256(content).digest()


def patched(data, offset, value):
    return data[:offset] + bytes([value]) + data[offset + 1 :]


def test_format_1_still_opens():
    parcels = olddog.Implant.load(GOLDEN_PATH)
    assert (parcels.name, parcels.description) == ("parcels", "Fees in €, and days of arrival.")
    assert (parcels.provenance, parcels.facts) == ({"kind": "formula"}, 2 * 4 * 6)
    assert parcels.ask(city="Zürich", extras=["rush"], weight="0.5") == {
        "fee": Decimal("-0.75"),
        "arrives": datetime.date(2024, 2, 28),
        "via": "東京",
    }
    assert parcels.ask(city="東京", weight=0)["arrives"] == datetime.date(2024, 3, 1)
    with pytest.raises(olddog.QueryError, match="!unknown"):
        parcels.ask(city="東京", weight="0.6")


def test_format_1_is_still_written():
    assert implant_to_bytes(implant_from_bytes(GOLDEN)) == GOLDEN
    assert implant_to_bytes(implant_from_bytes(sealed())) == GOLDEN


@pytest.mark.parametrize("bits", [1, 7, 8, 31, 32])
@pytest.mark.parametrize("factor", [0, 0x9E3779B1])
def test_round_trip_at_every_width(bits, factor):
    source = Formula(
        lambda x: {"y": (x * factor + 1) % 2**bits}, [Field("x", 10)], [Field("y", bits)]
    )
    implant = olddog.compile(source)
    data = implant_to_bytes(implant)
    loaded = implant_from_bytes(data)
    assert loaded.schema == implant.schema and loaded.facts == 1024
    x = np.arange(1024)
    assert np.array_equal(loaded.lookup(x), (x * factor + 1) % 2**bits)
    assert len(data) <= 500 + 10 * implant.diagram.nodes


def test_every_cut_and_every_altered_byte_is_refused():
    for offset in range(len(GOLDEN)):
        with pytest.raises(olddog.OlddogError, match=r"^x\.implant is (cut short|empty)"):
            implant_from_bytes(GOLDEN[:offset], "x.implant")
        with pytest.raises(olddog.OlddogError, match=r"^x\.implant is "):
            implant_from_bytes(patched(GOLDEN, offset, GOLDEN[offset] ^ 1), "x.implant")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"room,next\n", "not an implant file"),
        (GOLDEN + b"\n", "is damaged"),
        (sealed(version=3), "is in format 3, but this olddog reads up to format 2"),
        (sealed(b"{"), "not a valid implant"),
        (sealed(b"[" * 100_000), "not a valid implant"),
        (sealed(HEADER | {"input_bits": 48}), "maps 48 bits"),
        (sealed(HEADER | {"output_bits": 3}), "do not add up"),
        (sealed(HEADER | {"nodes": 10**12}), "does not hold the 1000000000000 nodes"),
        (sealed(HEADER | {"root": NODES + 1}), "root is out of range"),
        (sealed(HEADER | {"root_word": -1}), "root is out of range"),
        (sealed(HEADER | {"order": [0] * len(HEADER["order"])}), "each address bit once"),
        (sealed(HEADER | {"order": HEADER["order"][::-1]}), "breaks the variable order"),
        (sealed(body=patched(BODY, 0, 31)), "a bit beyond the inputs"),
        (sealed(body=patched(BODY, NODES, 1)), "does not come after its children"),
        (sealed(body=patched(BODY, 2 * NODES, 255)), "does not come after its children"),
        (sealed(body=patched(BODY, len(BODY) - 1, 255)), "a bit beyond the outputs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(data, cause):
    with pytest.raises(olddog.OlddogError, match=cause):
        implant_from_bytes(data)


def variations(value):
    """Copies of a JSON value with one part removed or replaced."""
    yield from (None, True, -1, 2**70, 0.5, "", [], {})
    if isinstance(value, dict):
        for key, part in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from (value | {key: changed} for changed in variations(part))
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from ([*value[:index], new, *value[index + 1 :]] for new in variations(part))


def check_refused_or_sound(data):
    try:
        implant = implant_from_bytes(data)
    except olddog.OlddogError:
        return
    results = implant.batch_reader.read_many(
        np.arange(1 << implant.schema.input_bits, dtype=np.uint32)
    )
    assert (results >> np.uint64(32)).sum() == implant.facts
    assert results.astype(np.uint32).max() < 1 << implant.schema.output_bits


def test_any_change_to_the_header_is_refused_or_sound():
    for header in variations(HEADER):
        check_refused_or_sound(sealed(header))


@settings(max_examples=300)
@given(st.integers(0, len(BODY) - 1), st.integers(0, 255))
def test_any_change_to_a_node_is_refused_or_sound(offset, value):
    check_refused_or_sound(sealed(body=patched(BODY, offset, value)))


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "kept.implant"
    path.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(olddog.OlddogError, match="No space left"):
        implant_from_bytes(GOLDEN).save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"
