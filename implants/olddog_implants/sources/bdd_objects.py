"""Sources that are Python objects: BDDs of `dd` or `oxidd`, and numpy tables.

BDDs are recognised by what they can do, so `dd` is never imported.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..compiler.source import Source
from ..errors import OlddogError
from ..schema.fields import Field, Schema
from ..schema.notation import MAX_SIDE_BITS
from .arrays import ArraySource
from .logic.circuit import FALSE, MUX, TRUE, Circuit, Gate, input_literal
from .logic.source import CircuitSource, plain_schema


def open_live(
    source: object,
    *,
    inputs: Sequence[Field] | None = None,
    outputs: Sequence[Field] | None = None,
    variables: Sequence[str | int] | None = None,
    covered: object = None,
    description: str = "",
) -> Source:
    """`source` is an array, a BDD, or a list of BDDs whose k-th is data bit k.

    `inputs` and `outputs` cut the bits into fields. For BDDs, the k-th of `variables` is address
    bit k, and `covered` says which addresses have an answer.
    """
    input_fields, output_fields = _fields(inputs, "inputs"), _fields(outputs, "outputs")
    opened: Source
    if not isinstance(source, np.ndarray):
        roots = list(source) if isinstance(source, list | tuple) else [source]
        opened = _bdd_source(_circuit(roots, variables, covered), input_fields, output_fields)
    elif variables is None and covered is None:
        opened = ArraySource(source, input_fields, output_fields)
    else:
        raise OlddogError("variables and covered are for BDDs; for a table, mask its entries")
    opened.description = description
    return opened


def _bdd_source(
    circuit: Circuit, inputs: list[Field] | None, outputs: list[Field] | None
) -> Source:
    plain = plain_schema(circuit)
    schema = Schema(inputs or plain.inputs, outputs or plain.outputs)
    source = CircuitSource(circuit, schema, "the BDD")
    source.name = "bdd"
    source.provenance = {
        "kind": "bdd",
        "sha256": hashlib.sha256(repr(circuit).encode()).hexdigest(),
    }
    return source


def _fields(fields: Sequence[Field] | None, side: str) -> list[Field] | None:
    if fields is None:
        return None
    if not isinstance(fields, Sequence) or not all(isinstance(each, Field) for each in fields):
        raise OlddogError(f"{side} must be a list of fields, such as [Field('a', 8)]")
    return list(fields)


class _Library(ABC):
    """One manager of a BDD library."""

    manager: Any

    @abstractmethod
    def declared(self) -> list[Any]:
        """The variables, as first declared. Reordering does not change this."""

    @abstractmethod
    def variable(self, given: str | int) -> Any:
        """The variable that a user means, or None."""

    @abstractmethod
    def level(self, variable: Any) -> int: ...

    @abstractmethod
    def split(self, bdd: Any) -> bool | tuple[Any, Any, Any]:
        """A constant's value, or the top variable, the BDD if it is 1, and the BDD if it is 0."""


class _Dd(_Library):
    def __init__(self, bdd: Any) -> None:
        self.manager = bdd.bdd

    def declared(self) -> list[Any]:
        names = self.manager.vars
        if isinstance(names, Mapping):
            return list(names)
        # CUDD keeps the names in a set, and the order of declaration as an index.
        if not all(hasattr(self.manager.var(name), "_index") for name in names):
            raise OlddogError("this manager does not order its variables: pass variables=[...]")
        return sorted(names, key=lambda name: self.manager.var(name)._index)

    def variable(self, given: str | int) -> Any:
        return given if given in self.manager.vars else None

    def level(self, variable: Any) -> int:
        return int(self.manager.level_of_var(variable))

    def split(self, bdd: Any) -> bool | tuple[Any, Any, Any]:
        if bdd.var is None:
            return bool(bdd == self.manager.true)
        # The children are those of the node, whether or not the edge to it is complemented.
        return (bdd.var, ~bdd.high, ~bdd.low) if bdd.negated else (bdd.var, bdd.high, bdd.low)


class _Oxidd(_Library):
    def __init__(self, bdd: Any) -> None:
        self.manager = bdd.manager

    def declared(self) -> list[Any]:
        return list(range(self.manager.num_vars()))

    def variable(self, given: str | int) -> Any:
        if isinstance(given, str):
            return self.manager.name_to_var(given)
        return given if given in range(self.manager.num_vars()) else None

    def level(self, variable: Any) -> int:
        return int(self.manager.var_to_level(variable))

    def split(self, bdd: Any) -> bool | tuple[Any, Any, Any]:
        cofactors = bdd.cofactors()
        return (bdd.node_var(), *cofactors) if cofactors else bool(bdd.valid())


def _library(bdd: object) -> _Library:
    kind = f"{type(bdd).__module__}.{type(bdd).__name__}"
    if "zdd" in kind.lower() or "zbdd" in kind.lower():
        raise OlddogError(f"{kind} is zero-suppressed: convert it to an ordinary BDD")
    if all(hasattr(bdd, name) for name in ("bdd", "var", "low", "high", "negated")):
        return _Dd(bdd)
    if all(hasattr(bdd, name) for name in ("manager", "cofactors", "node_var")):
        return _Oxidd(bdd)
    raise OlddogError(
        f"cannot compile a {kind.removeprefix('builtins.')}: give a file's path, a numpy array, "
        "or BDDs of oxidd, dd.autoref or dd.cudd"
    )


def _address_bits(library: _Library, given: Sequence[str | int] | None) -> dict[Any, int]:
    variables = library.declared() if given is None else [library.variable(v) for v in given]
    if given is not None and None in variables:
        raise OlddogError(f"the BDD's manager has no variable {given[variables.index(None)]!r}")
    if len(set(variables)) != len(variables):
        raise OlddogError("variables lists a variable twice")
    if len(variables) > MAX_SIDE_BITS:
        raise OlddogError(
            f"there are {len(variables)} variables, and the limit is {MAX_SIDE_BITS}: "
            "list those of the address in variables=[...]"
        )
    return {variable: bit for bit, variable in enumerate(variables)}


def _circuit(roots: list[Any], variables: Sequence[str | int] | None, covered: object) -> Circuit:
    if not roots:
        raise OlddogError("the list of BDDs is empty")
    library = _library(roots[0])
    if len(roots) > MAX_SIDE_BITS:
        raise OlddogError(f"there are {len(roots)} BDDs, and the limit is {MAX_SIDE_BITS}")
    for other in roots if covered is None else [*roots, covered]:
        if type(other) is not type(roots[0]) or _library(other).manager != library.manager:
            raise OlddogError("all the BDDs must come from one manager")
    bits = _address_bits(library, variables)
    copier = _Copier(library, bits)
    outputs = [copier.literal(root) for root in roots]
    covering = TRUE if covered is None else copier.literal(covered)
    order = tuple(bits[variable] for variable in sorted(bits, key=library.level))
    return Circuit(len(bits), copier.gates, outputs, order, covering)


class _Copier:
    """A recursive closure would hold the BDDs in a cycle, which dd reports as a leak at exit."""

    def __init__(self, library: _Library, bits: dict[Any, int]) -> None:
        self.gates: list[Gate] = []
        self._library = library
        self._bits = bits
        self._literals: dict[Any, int] = {}

    def literal(self, bdd: Any) -> int:
        """Each call passes a variable of the address, so the recursion is 257 deep at most."""
        if bdd not in self._literals:
            parts = self._library.split(bdd)
            if isinstance(parts, bool):
                return TRUE if parts else FALSE
            variable, high, low = parts
            if variable not in self._bits:
                raise OlddogError(f"the BDD reads {variable!r}, which is not among the variables")
            fanins = input_literal(self._bits[variable]), self.literal(high), self.literal(low)
            self._literals[bdd] = input_literal(len(self._bits) + len(self.gates))
            self.gates.append(Gate(fanins, MUX))
        return self._literals[bdd]
