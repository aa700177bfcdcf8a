"""A user's program. Each function compiles the implant of its name."""

from datetime import date

import numpy as np

import olddog
from olddog.symbolic import Field, Formula, Move, Policy, Scale, Vocabulary, choose, where


def postage():
    zones = Vocabulary("zones", {"home": 0, "Europe": 1, "world": 2})
    extras = Vocabulary("extras", {"rush": 1, "insured": 2}, flags=True)

    def rule(kilos, zone, extras, sent):
        fee = kilos * choose(zone, {"home": 1.20, "Europe": 3.50, "world": 7.25})
        fee = fee + where(extras["rush"], 5, 0)
        return {"fee": where(kilos <= 10, fee), "arrives": sent + where(extras["rush"], 1, 4)}

    days = Scale(date=True, minimum=date(2025, 3, 1).toordinal())
    inputs = [Field("kilos", 4), Field("zone", 2, zones), Field("extras", 2, extras)]
    return olddog.compile(
        Formula(
            rule,
            inputs=[*inputs, Field("sent", 2, scale=days)],
            outputs=[Field("fee", 13, scale=Scale(places=2)), Field("arrives", 3, scale=days)],
            name="postage",
            description="What a parcel costs.",
        )
    )


def house():
    moves = [
        Move("Hall", "Cellar"),
        Move("Cellar", "Hall", gains=["key"]),
        Move("Hall", "Roof", gains=["alarm"]),
        Move("Roof", "Hall"),
        Move("Hall", "Vault", needs=["key"], lacks=["alarm"]),
        Move("Vault", "won"),
    ]
    return olddog.compile(
        Policy(
            moves,
            places=["Vault", "Roof", "Cellar", "Hall"],
            flags=["alarm", "key"],
            fields=("room", "held"),
            name="house",
            description="The way into the vault.",
        )
    )


def times():
    table = np.ma.masked_equal(np.outer(np.arange(13), np.arange(13)), 144)
    return olddog.compile(
        table,
        inputs=[Field("a", 4), Field("b", 4)],
        outputs=[Field("product", 8)],
        name="times",
        description="The times table, short of its last entry.",
    )


def from_dd():
    import dd.autoref

    bdd = dd.autoref.BDD()
    bdd.declare("x", "y", "z")
    return olddog.compile(
        [bdd.add_expr("x ^ y"), bdd.add_expr("x & ~z")],
        variables=["z", "y", "x"],
        covered=bdd.add_expr("x | y | z"),
        name="from_dd",
    )


def from_oxidd():
    from oxidd.bdd import BDDManager

    manager = BDDManager(1024, 1024, 1)
    x, y = (manager.var(number) for number in manager.add_vars(2))
    return olddog.compile(x & ~y, name="from_oxidd")
