"""A source that is a Python function over fields, run once on symbolic values."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import Any, NamedTuple

from olddog_implants.bdd import bit_vectors as vectors
from olddog_implants.bdd.space import Bdd, Function, Space
from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.scale import Scale
from olddog_implants.schema.terms import spell_terms

from .expressions import Name, Number, as_condition, as_name, as_number

# A number beside one of this many times its width more likely picks a case than joins a sum.
_MUCH_WIDER = 4


class _Output(NamedTuple):
    bits: list[Bdd]
    known: Bdd
    # Where the field cannot hold the value, by what is wrong there.
    misfits: dict[str, Bdd]


class Formula(Source):
    """`function` takes each input as a keyword, and returns a dict of the outputs.

    An address is covered where every output has an answer. An answer that its field cannot hold
    stops the compilation, with an example.
    """

    def __init__(
        self,
        function: Callable[..., Mapping[str, object]],
        inputs: Sequence[Field],
        outputs: Sequence[Field],
        *,
        name: str = "formula",
        description: str = "",
    ) -> None:
        self._function = function
        self.name, self.description = name, description
        self.schema = Schema(inputs, outputs)
        self.provenance: dict[str, Any] = {"kind": "formula"}
        for field in self.schema.inputs:
            if field.scale and (field.scale.open_below or field.scale.open_above):
                raise OlddogError(
                    f"{name}: input {field.name!r} has an open end, which is not one number"
                )

    def orders(self) -> list[tuple[int, ...]]:
        """Sums and comparisons want bits of equal weight side by side; cases want whole fields."""
        fields = self.schema.inputs
        orders = [_by_weight(fields), *super().orders()]
        if self.schema.is_wide:
            # Sifting cannot mend an order that is too large to build, so more are tried.
            widest = max(field.bits for field in fields)
            cases = [f for f in fields if f.vocabulary or f.bits * _MUCH_WIDER <= widest]
            above = tuple(bit for field in cases for bit in _by_weight([field]))
            below = _by_weight([field for field in fields if field not in cases])
            orders += [above + below, above + below[::-1]]
        return list(dict.fromkeys(orders))

    def build(self, space: Space) -> Function:
        covered, arguments = space.true, {}
        for field in self.schema.inputs:
            arguments[field.name], named = _argument(field, space)
            covered &= named
        answers = self._function(**arguments)
        names = [field.name for field in self.schema.outputs]
        if not isinstance(answers, Mapping) or set(answers) != set(names):
            raise OlddogError(f"{self.name} must return a dict with the keys {', '.join(names)}")
        outputs = [_output(field, answers[field.name], space) for field in self.schema.outputs]
        for output in outputs:
            covered &= output.known
        for name, output in zip(names, outputs, strict=True):
            for cause, misfit in output.misfits.items():
                self._refuse_any(misfit & covered, f"{name} {cause}")
        bits = [bit & covered for output in reversed(outputs) for bit in output.bits]
        return Function(space, bits, covered)

    def _refuse_any(self, addresses: Bdd, problem: str) -> None:
        if cube := addresses.pick_cube():
            address = sum(1 << bit for bit, value in enumerate(cube) if value)
            example = spell_terms(self.schema.inputs, address)
            raise OlddogError(f"{self.name}: {problem}, for example at {example}")


def _by_weight(fields: Sequence[Field]) -> tuple[int, ...]:
    """The fields' bits, the heaviest first."""
    runs = [range(field.shift, field.shift + field.bits) for field in fields]
    return tuple(bit for bits in zip_longest(*runs) for bit in bits if bit is not None)[::-1]


def _argument(field: Field, space: Space) -> tuple[object, Bdd]:
    """What the function is given for a field, and where the field's code means something."""
    bits = space.bits[field.shift : field.shift + field.bits]
    code = Number(space, [*bits, space.false], space.true)
    if field.vocabulary is None:
        scale = field.scale or Scale()
        return Number(space, (code + scale.minimum).bits, space.true, scale.places), space.true
    codes = field.vocabulary.codes
    if field.is_flags:
        flags = {name: (code & mask) != 0 for name, mask in codes.items()}
        return flags, ((code & ~sum(codes.values())) == 0).true
    name = Name(space, {name: (code == value).true for name, value in codes.items()})
    return name, name.known


def _output(field: Field, value: object, space: Space) -> _Output:
    try:
        if field.vocabulary is None:
            return _number_output(field, as_number(value, space))
        if field.is_flags:
            return _flags_output(field.bits, field.vocabulary, value, space)
        return _name_output(field.bits, field.vocabulary, as_name(value, space))
    except OlddogError as error:
        raise OlddogError(f"output {field.name!r}: {error}") from None


def _number_output(field: Field, number: Number) -> _Output:
    scale = field.scale or Scale()
    steps, left_over = divmod(number, Decimal(1).scaleb(-scale.places))
    code = steps - scale.minimum
    span = f"{scale.spell(scale.minimum)} to {scale.spell(scale.minimum + field.top)}"
    misfits = {
        f"is outside {span}": ((code < 0) | (code > field.top)).true,
        f"has more than {scale.places} decimal places": (left_over != 0).true,
    }
    return _Output(vectors.widen(code.bits, field.bits)[: field.bits], number.known, misfits)


def _name_output(width: int, vocabulary: Vocabulary, name: Name) -> _Output:
    bits, misfits = [name.space.false] * width, {}
    for text, at in name.cases.items():
        code = vocabulary.code(text)
        if code is None:
            misfits[f"is {text!r}, which is not among the {vocabulary.name}"] = at
        else:
            bits = [bit | at if code >> k & 1 else bit for k, bit in enumerate(bits)]
    return _Output(bits, name.known, misfits)


def _flags_output(width: int, vocabulary: Vocabulary, flags: object, space: Space) -> _Output:
    if not isinstance(flags, Mapping):
        raise OlddogError("flags are given as a dict from each name to its condition")
    bits, known = [space.false] * width, space.true
    for name, value in flags.items():
        mask = vocabulary.code(str(name))
        if mask is None:
            raise OlddogError(f"{name!r} is not among the {vocabulary.name}")
        condition = as_condition(value, space)
        bits[mask.bit_length() - 1] |= condition.true
        known &= condition.true | condition.false
    return _Output(bits, known, {})
