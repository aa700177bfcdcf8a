"""Values, lists and clauses in words."""

from collections.abc import Sequence

from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import unescape
from olddog_implants.schema.results import several_results
from olddog_implants.schema.terms import spell_value

from ..decision import Query
from ..slots import Slot
from ..values import Value, of_code

MOST_CHOICES = 8


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def in_words(field: Field, code: int) -> str:
    names = field.vocabulary.names(code) if field.vocabulary else None
    return spell_value(field, code) if names is None else listed(names) or "none"


def output_label(implant: Implant, field: Field) -> str:
    """An output `next` that draws its names from the input `room` is the next room."""
    label = field.name.replace("_", " ")
    if field.vocabulary and not field.is_flags and field not in implant.schema.inputs:
        for source in implant.schema.inputs:
            if source.vocabulary is field.vocabulary and source.name not in field.name:
                return f"{label} {source.name}"
    return label


def outputs_in_words(implant: Implant, word: int) -> str:
    if implant.schema.has_several_results:
        return _results_in_words(implant, word)
    clauses = []
    for field in implant.schema.outputs:
        value = with_unit(
            in_words(field, field.extract(word)), implant.declarations.units.get(field.name)
        )
        clauses.append(f"the {output_label(implant, field)} {verb_for(field)} {value}")
    return joined_clauses(clauses)


def _results_in_words(implant: Implant, word: int) -> str:
    def term(name: str, value: object) -> str:
        text = (
            with_unit(str(value), implant.declarations.units.get(name)) if value != "" else "none"
        )
        return f"{name.replace('_', ' ')} {text}"

    results = [
        listed([term(*each) for each in result.items()])
        for result in several_results(implant.schema, word)
    ]
    if len(results) < 2:
        return f"the one result is {results[0]}" if results else "there is no result"
    return f"there are {len(results)} results: {'; '.join(results)}"


def holds_for(query: Query) -> str:
    terms = [f"{slot.label} {shown_value(slot, value)}" for slot, value in query.items()]
    if ends := _route(query):
        others = [term for term, slot in zip(terms, query, strict=True) if slot not in ends]
        terms = [" to ".join(shown_value(slot, query[slot]) for slot in ends), *others]
    has_list = any(" and " in term for term in terms)
    return joined_clauses(terms) if has_list else listed(terms)


def _route(query: Query) -> list[Slot]:
    """Columns called `from` and `to` read best as "A to B"."""
    ends = [slot for label in ("from", "to") for slot in query if slot.label == label]
    return ends if len(ends) == 2 else []


def span(slot: Slot, codes: range) -> str:
    field, scale = slot.field, slot.field.scale
    first, last = of_code(field, codes[0]), of_code(field, codes[-1])
    has_no_start = scale and scale.open_below and not codes[0]
    has_no_end = scale and scale.open_above and codes[-1] == field.top
    if has_no_start:
        return "any value" if has_no_end else f"up to {shown_value(slot, last)}"
    if has_no_end:
        return f"from {shown_value(slot, first)}"
    return (
        shown_value(slot, last) if first == last else f"{first.text} to {shown_value(slot, last)}"
    )


def bare_value(slot: Slot, value: Value) -> str:
    return (
        in_words(slot.field, value.codes[0]) if slot.names and value.codes else unescape(value.text)
    )


def shown_value(slot: Slot, value: Value) -> str:
    if len(value.codes) > 1:
        return span(slot, value.codes)
    is_named = slot.unit is None or slot.unit.symbol in slot.label.split()
    return with_unit(
        bare_value(slot, value), None if is_named or not slot.unit else slot.unit.symbol
    )


def with_unit(value: str, unit: str | None) -> str:
    return f"{value}{'' if unit == '%' else ' '}{unit}" if unit else value


def verb_for(field: Field) -> str:
    return "are" if field.is_flags and field.name.endswith("s") else "is"


def joined_clauses(clauses: Sequence[str]) -> str:
    return ", and ".join(clauses) if len(clauses) == 2 else listed(clauses)


def as_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].removesuffix('.')}."
