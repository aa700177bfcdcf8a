"""Processor time of `Implant.ask_many` on frames, beside DuckDB's join, each on one thread.

Run: python benchmarks/ask_many.py [--rows N]

DuckDB starts with the queries and the rules in tables of its own, and may return its rows in any
order. Both sides are warm, and must give the same answers.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

os.environ["POLARS_MAX_THREADS"] = "1"

import duckdb
import numpy as np
import polars as pl

import olddog
from olddog.bench.host.ranges import make_rows

RUNS = 5


class Case(NamedTuple):
    name: str
    rules: pl.DataFrame
    queries: pl.DataFrame
    join: str


def cases(rows: int) -> Iterator[Case]:
    random = np.random.default_rng(0)
    countries = [f"country {number}" for number in range(200)]
    pairs = pl.DataFrame({"passport": countries}).join(
        pl.DataFrame({"destination": countries}), how="cross"
    )
    visas = pairs.with_columns(answer=random.choice(["free", "on arrival", "visa"], len(pairs)))
    queries = pl.DataFrame({name: random.choice(countries, rows) for name in pairs.columns})
    yield Case(
        "two names, 40,000 rules", visas, queries, "LEFT JOIN rules USING (passport, destination)"
    )

    bands = [(c, low, low + 249) for c in countries[:50] for low in range(0, 5000, 250)]
    rates = pl.DataFrame(bands, ["country", "grams_min", "grams_max"], orient="row")
    prices = [f"{cents / 100:.2f}" for cents in random.integers(300, 5000, len(rates))]
    queries = pl.DataFrame(
        {"country": random.choice(countries[:50], rows), "grams": random.integers(5000, size=rows)}
    )
    join = "LEFT JOIN rules r ON q.country = r.country AND grams BETWEEN grams_min AND grams_max"
    yield Case(
        "a name and a range, 1,000 rules",
        rates.with_columns(answer=pl.Series(prices)),
        queries,
        join,
    )

    ranges = pl.DataFrame(make_rows("sorted", 40_000), ["start", "end", "answer"])
    addresses = random.integers(ranges["start"][0], ranges["end"][-1], rows)
    join = "ASOF JOIN rules ON address >= start"
    yield Case("an address, 40,000 ranges", ranges, pl.DataFrame({"address": addresses}), join)


def least_seconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def measure(case: Case, folder: Path) -> str:
    case.rules.write_csv(folder / "rules.csv")
    implant = olddog.compile(folder / "rules.csv", outputs="answer")
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    database.from_arrow(case.rules.to_arrow()).create("rules")
    database.from_arrow(case.queries.with_row_index().to_arrow()).create("q")
    expected = database.sql(f"SELECT answer FROM q {case.join} ORDER BY index").pl()["answer"]
    peer = least_seconds(lambda: database.sql(f"SELECT answer FROM q {case.join}").to_arrow_table())
    cells = [case.name, f"{peer * 1000:.0f} ms"]
    for given in case.queries, case.queries.to_pandas(), case.queries.to_dict(as_series=False):
        assert list(implant.ask_many(given)["answer"]) == expected.to_list()
        own = least_seconds(lambda given=given: implant.ask_many(given))
        cells.append(f"{own * 1000:.0f} ms ({peer / own:.2f}×)")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    print("| query | DuckDB | polars | pandas | lists |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(parser.parse_args().rows):
            print(measure(case, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
