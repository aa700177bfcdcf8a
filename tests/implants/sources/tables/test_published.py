"""Public tables, compiled as they were published, against readers that share no code with ours."""

import csv
from datetime import date, timedelta

import pytest

import olddog
from tests.support import outside_data


def answer(implant, **inputs):
    try:
        return implant.ask(**inputs)
    except olddog.QueryError as error:
        assert error.fault == "!unknown"
        return None


def test_telephone_carriers():
    path = outside_data("tables") / "carriers-44.txt"
    lines = path.read_text("utf-8").splitlines()
    carriers = dict(line.split("|") for line in lines if line[:1].isdigit())
    options = {"header": "number,carrier", "separator": "|", "types": {"number": "prefix"}}
    implant = olddog.compile(path, outputs="carrier", strict=True, **options)
    assert len(carriers) > 600
    for prefix in carriers:
        for number in (
            prefix[:-1],
            prefix,
            f"{prefix}00000",
            f"{prefix}99999",
            f"{int(prefix) + 1}5",
        ):
            starts = [number[:end] for end in range(len(number) + 1) if number[:end] in carriers]
            wanted = {"carrier": carriers[starts[-1]]} if starts else None
            assert answer(implant, number=number) == wanted


@pytest.mark.slow
def test_visa_requirements():
    path = outside_data("tables") / "passport-index-matrix.csv"
    (_, *destinations), *rows = csv.reader(path.read_text("utf-8").splitlines())
    implant = olddog.compile(path, matrix="passport,destination,visa", strict=True)
    assert implant.facts == len(rows) * len(destinations) > 39_000
    for passport, *cells in rows:
        for destination, cell in zip(destinations, cells, strict=True):
            assert implant.ask(passport=passport, destination=destination) == {"visa": cell}


def test_vat_rates():
    path = outside_data("tables") / "vat_rates.csv"
    periods = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            start = date.fromisoformat(row["start_date"])
            stop = date.fromisoformat(row["stop_date"] or "2999-01-01")
            for territory in row["territory_codes"].split("\n"):
                wanted = {key: row[key] for key in ("rate", "currency_code")}
                periods.setdefault(territory, []).append((start, stop, wanted))
    implant = olddog.compile(
        path,
        inputs="territory_codes,day",
        outputs="rate,currency_code",
        ranges={"day": "start_date,stop_date"},
        lists="territory_codes",
        exclusive_end="day",
    )
    assert len(periods) > 150
    first_day = min(start for listed in periods.values() for start, _, _ in listed)
    for territory, listed in periods.items():
        ends = [end for start, stop, _ in listed for end in (start, stop - timedelta(1))]
        days = {end + timedelta(step) for end in ends for step in (-1, 0, 1)}
        for day in (day for day in days if first_day <= day < date(2999, 1, 1)):
            wanted = next((wanted for start, stop, wanted in listed if start <= day < stop), None)
            assert answer(implant, territory_codes=territory, day=day) == wanted
