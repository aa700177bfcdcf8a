"""`zebes`: the shortest way to win Super Metroid, from every door with every inventory."""

from pathlib import Path

from olddog_implants.sources.policy import Policy
from olddog_implants.support.files import read_file

from .facts import FLAGS, parse_facts

FACTS = Path(__file__).with_name("facts.txt")

# The flags' bits from the root down, as sifting found them. It also shortens the search by a third.
_FLAG_ORDER = (0, 13, 12, 16, 7, 2, 5, 18, 10, 9, 1, 8, 14, 3, 19, 4, 11, 15, 6, 20, 17, 21)


class _Zebes(Policy):
    def orders(self) -> list[tuple[int, ...]]:
        return [(*reversed(range(len(FLAGS), self.schema.input_bits)), *_FLAG_ORDER)]


def open_source() -> Policy:
    places, moves = parse_facts(read_file(FACTS).decode())
    policy = _Zebes(
        moves,
        places=places,
        flags=FLAGS,
        fields=("room", "items"),
        name="zebes",
        description="Where to go next in Super Metroid, and what to collect on the way out, "
        "to win the game through the fewest doors.",
    )
    policy.provenance["credit"] = (
        "Derived and simplified from https://github.com/vg-json-data/sm-json-data at 96c3d12, by "
        "the A Link to the Past and Super Metroid randomizer communities, under CC BY 4.0 "
        "(https://creativecommons.org/licenses/by/4.0/)"
    )
    return policy
