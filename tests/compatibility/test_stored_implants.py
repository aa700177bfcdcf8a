"""The implants that d3380a3 wrote open whole, and their sources still mean the same."""

import json
import runpy
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import olddog
from tests.compatibility.support import assert_has, command, output

# Each implant's source, and the flags that it was compiled with.
FILES = {
    "tables/rates": ["tables/rates.csv", "--outputs", "tier,price"],
    "tables/networks": ["tables/networks.tsv", "--outputs", "site,vlan", "--longest-prefix"],
    "tables/stock": ["tables/stock.xlsx", "--outputs", "price", "--sheet", "Now"],
    "tables/doors": ["tables/doors.toml"],
    "logic/vote": ["logic/vote.pla"],
    "logic/subtract": ["logic/subtract.blif"],
    "logic/difference": ["logic/difference.toml"],
    "logic/gates": ["logic/gates.aag"],
    "logic/packed": ["logic/packed.aig"],
    "logic/select": ["logic/select.dddmp"],
}
PROGRAMS = ["python/postage", "python/house", "python/times", "python/from_dd", "python/from_oxidd"]
NEEDS = {"tables/stock": "openpyxl", "python/from_dd": "dd"}


def compiled_again(name):
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    if name in FILES:
        output("compile", *FILES[name], "-o", "again.implant")
    else:
        runpy.run_path("python/sources.py")[Path(name).name]().save("again.implant")
    return "again.implant"


@pytest.fixture(params=["stored", "compiled again"])
def load(request):
    if request.param == "stored":
        return lambda name: olddog.Implant.load(f"{name}.implant")
    return lambda name: olddog.Implant.load(compiled_again(name))


def fault(implant, **inputs):
    with pytest.raises(olddog.QueryError) as caught:
        implant.ask(**inputs)
    return caught.value.fault


def test_csv_with_names_decimals_dates_and_open_ends(load):
    rates = load("tables/rates")
    for region, weight, shipped, tier, price in [
        ("EU", -3, date(1999, 1, 1), "light", "4.90"),
        ("EU", 2.4, date(2025, 1, 1), "light", "4.90"),
        ("EU", 2.5, date(2025, 1, 1), "parcel", "9.50"),
        ("EU", 30, date(2040, 1, 1), "parcel", "9.50"),
        ("EU", 30, date(2024, 12, 31), "parcel", "8.00"),
        ("UK", 2.5, date(2025, 1, 1), "parcel", "8.00"),
        ("UK", 30.1, date(2025, 1, 1), "freight", "on request"),
        ("EU", 900, date(2025, 1, 1), "freight", "on request"),
        ("other", 3, date(2025, 1, 1), "freight", "on request"),
    ]:
        answer = rates.ask(region=region, weight=weight, shipped=shipped)
        assert answer == {"tier": tier, "price": price}
    assert fault(rates, region="US", weight=1, shipped="2025-01-01") == "!name"
    assert fault(rates, region="EU", weight="2.45", shipped="2025-01-01") == "!range"
    # UK is 2 and the weight counts tenths; parcel is 3 and 8.00 is 2.
    assert rates.lookup(2 << 10 | 25 << 1 | 1) == 3 << 3 | 2
    assert rates.facts == 1 << 12


def test_tsv_with_ip_prefixes_and_ranges(load):
    networks = load("tables/networks")
    assert networks.ask(network="10.0.255.255") == {"site": "Zürich", "vlan": 10}
    assert networks.ask(network="10.1.0.0") == {"site": "東京", "vlan": 20}
    assert networks.ask(network="192.168.0.20") == {"site": "Lab", "vlan": 300}
    assert fault(networks, network="192.168.0.21") == "!unknown"
    assert networks.lookup(0xC0A8000A) == 1 << 9 | 300
    assert networks.facts == (1 << 24) + 11


def test_xlsx_with_paired_columns_and_flags(load):
    stock, first = load("tables/stock"), date(2025, 3, 1)
    assert stock.ask(item="Bolt", qty=9, sold=first, extras=["Zinc"]) == {"price": "0.50"}
    assert stock.ask(item="Bolt", qty=10, sold=first, extras=["Boxed"]) == {"price": "0.25"}
    assert stock.ask(item="Nut", qty=99, sold=date(2025, 3, 4)) == {"price": "2.00"}
    assert fault(stock, item="Bolt", qty=9, sold=first, extras=["Zinc", "Boxed"]) == "!unknown"
    assert stock.facts == 9 + 90 * 2 + 99 * 4


def test_manifest(load):
    doors = load("tables/doors")
    assert (doors.name, doors.description) == ("doors", "Which door to take.")
    for query, answer in [
        (("Hall", ["Red"], -99, date(2025, 1, 31)), ("Cellar", ["Blue"], "1.25", (2, 1))),
        (("Hall", ["Red"], 99, date(2025, 2, 1)), ("Roof", [], "0.50", (1, 11))),
        (("Cellar", [], -0.1, date(2025, 12, 31)), ("Hall", ["Red", "Blue"], "10.00", (1, 1))),
    ]:
        (room, keys, heat, day), (to, take, toll, until) = query, answer
        wanted = {"next": to, "take": take, "toll": Decimal(toll), "until": date(2025, *until)}
        assert doors.ask(room=room, keys=keys, heat=heat, day=day) == wanted
    assert fault(doors, room="Cellar", heat=0, day="2025-01-01") == "!unknown"
    assert fault(doors, room="Hall", heat=30, day="2024-12-31") == "!range"
    assert doors.lookup(1 << 21 | 1 << 19 | 400 << 9 | 30) == 2 << 21 | 2 << 19 | 125 << 9 | 31
    assert doors.facts == 700 * 31 + 324 * 4 * 365 + 400 * 365


# Data bits 0 and 1 from address bits 0, 1 and 2.
CIRCUITS = {
    "logic/vote": (3, lambda x, y, z: (z and not x, x + y + z >= 2)),
    "logic/gates": (2, lambda x, y: (x and not y, x or y)),
    "logic/packed": (3, lambda x, y, z: (x and y and not z, not (x and y))),
    "logic/select": (3, lambda x, y, z: (y if x else z, not z)),
    "python/from_dd": (3, lambda z, y, x: (x != y, x and not z)),
    "python/from_oxidd": (2, lambda x, y: (x and not y, False)),
}


@pytest.mark.parametrize("name", CIRCUITS)
def test_circuits_and_bdds(load, name):
    implant, (width, function) = load(name), CIRCUITS[name]
    for address in range(1 << width):
        low, high = function(*(address >> bit & 1 for bit in range(width)))
        assert implant.lookup(address) == low + 2 * high
    assert implant.ask(address=1) == {"data": implant.lookup(1)}
    assert implant.facts == (1 << width) - (name == "python/from_dd")


def test_blif_bare_and_with_a_manifest(load):
    bare, named = load("logic/subtract"), load("logic/difference")
    for a, b in np.ndindex(4, 4):
        assert bare.lookup(b << 2 | a) == (a - b) % 4
        assert named.ask(a=a, b=b) == {"difference": (a - b) % 4}


def test_array(load):
    times = load("python/times")
    for a, b in np.ndindex(12, 13):
        assert times.lookup(a << 4 | b) == a * b
    assert times.ask(a=12, b=11) == {"product": 132}
    assert fault(times, a=12, b=12) == fault(times, a=13, b=0) == "!unknown"


def test_formula(load):
    postage = load("python/postage")
    for zone, rate in {"home": "1.20", "Europe": "3.50", "world": "7.25"}.items():
        for kilos, rush in np.ndindex(11, 2):
            query = {"kilos": kilos, "zone": zone, "extras": ["insured"] + ["rush"] * rush}
            assert postage.ask(**query, sent=date(2025, 3, 4)) == {
                "fee": kilos * Decimal(rate) + 5 * rush,
                "arrives": date(2025, 3, 5 if rush else 8),
            }
    assert fault(postage, kilos=11, zone="home", sent="2025-03-01") == "!unknown"
    assert postage.lookup(2 << 6 | 1 << 4 | 1 << 2 | 0) == 1200 << 3 | 1


def test_policy(load):
    house = load("python/house")
    assert house.ask(room="Hall") == {"next": "Cellar", "gain": []}
    assert house.ask(room="Cellar") == {"next": "Hall", "gain": ["key"]}
    assert house.ask(room="Hall", held=["key"]) == {"next": "Vault", "gain": []}
    assert house.ask(room="Hall", held=["key", "alarm"]) == {"next": "stuck", "gain": []}
    assert house.ask(room="Vault") == {"next": "won", "gain": []}
    assert house.lookup(3 << 2) == 4 << 2 | 2  # Cellar is place 3, Hall 4, and the key bit 1


def header(path):
    """As docs/format.md lays out format 1."""
    data = Path(path).read_bytes()
    return json.loads(data[24 : 24 + int.from_bytes(data[12:16], "little")])


def described_by(stored):
    """What `inspect --json` must say of an implant with this header."""
    keys = ("name", "description", "input_bits", "output_bits")
    vocabularies = {name: each["codes"] for name, each in stored["vocabularies"].items()}
    fields = {side: stored[side] for side in ("inputs", "outputs")}
    return {key: stored[key] for key in keys} | fields | {"vocabularies": vocabularies}


@pytest.mark.parametrize("name", [*FILES, *PROGRAMS])
def test_nothing_is_lost_in_opening_and_saving(name):
    stored, implant = header(f"{name}.implant"), olddog.Implant.load(f"{name}.implant")
    assert_has(dict(implant.provenance), stored["provenance"])
    implant.save("saved.implant")
    for path in (f"{name}.implant", "saved.implant"):
        wanted = described_by(stored) | {"provenance": stored["provenance"]}
        assert_has(json.loads(output("inspect", path, "--json")), wanted)
    assert command("diff", f"{name}.implant", "saved.implant").status == 0


@pytest.mark.parametrize("name", [*FILES, *PROGRAMS])
def test_a_source_compiles_to_the_same_fields_codes_and_answers(name):
    again = compiled_again(name)
    wanted = described_by(header(f"{name}.implant"))
    assert_has(json.loads(output("inspect", again, "--json")), wanted)
    difference = json.loads(output("diff", f"{name}.implant", again, "--json"))
    assert_has(difference, {"changed": 0, "layout": []})


@pytest.mark.parametrize("name", FILES)
def test_verify_and_why_find_the_source_unchanged(name):
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    for source in ([], FILES[name][:1]):
        assert command("verify", f"{name}.implant", *source).status == 0
    if name.startswith("tables/"):
        assert command("why", f"{name}.implant", "0.0.0.1").status == 0


def test_a_written_manifest_gives_its_implant():
    assert command("verify", "tables/rates.implant", "tables/rates.toml").status == 0
    addresses = np.arange(1 << 12, dtype=np.uint32)
    stored, again = olddog.Implant.load("tables/rates.implant"), olddog.compile("tables/rates.toml")
    assert again.lookup(addresses).tolist() == stored.lookup(addresses).tolist()


def test_stored_implants_answer_in_a_socket():
    mounts = ["-i", "tables/doors.implant", "-i", "python/times.implant@9.0.0.0"]
    lines = [
        "⟦room: Hall; keys: Red; heat: -99; day: 2025-01-31⟧ →"
        " ⟦next: Cellar; take: Blue; toll: 1.25; until: 2025-02-01⟧\n",
        "⟨9.0.0.124⟩ → ⟨0.0.0.84⟩\n",
    ]
    asked = "".join(line.partition("→")[0] + "→\n" for line in lines)
    assert output("run", *mounts, "-", stdin=asked) == "".join(lines)
