"""`collect`: the hits' outputs as lists, each of which becomes a name."""

from collections.abc import Sequence

from olddog_implants.bdd.space import Bdd, Function
from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.notation import unescape
from olddog_implants.schema.results import spell_list
from olddog_implants.schema.terms import query_label, spell_value

from ..rules.rules import Rule
from ..rules.rules_to_bdd import union, with_claims
from .sampled_lists import surely_more_lists
from .turns import Queries

MOST_LISTS = 10_000
MOST_RESULTS = 250

Words = tuple[int, ...]


def refuse_too_many_lists(inputs: Sequence[Field], rules: Sequence[Rule], name: str) -> None:
    """With many inputs each list's region is large, and `Lists` is slow to reach the limit."""
    if surely_more_lists(inputs, rules, MOST_LISTS):
        raise _too_many(name)


def _too_many(name: str) -> OlddogError:
    return OlddogError(
        f"{name}: its rules give more than {MOST_LISTS:,} different lists of results; "
        "split the table, or use a hit policy with one result"
    )


class Lists:
    """Splits the queries by the words of their hits, a rule at a time."""

    def __init__(
        self, queries: Queries, row_schema: Schema, rules: Sequence[Rule], name: str
    ) -> None:
        self._queries = queries
        self._row_schema = row_schema
        self._name = name
        # Each list has a number, which `_bits` spell at each address. So a rule finds the lists
        # that it lengthens without trying them all.
        self._lists: list[Words] = [()]
        self._numbers: dict[Words, int] = {(): 0}
        self._bits: list[Bdd] = []
        self._regions = {0: queries.all}
        self.live_rows: set[int] = set()
        for rule, hit, _ in queries.turns(rules):
            for number, part in self._split(hit):
                self.live_rows.add(rule.row)
                self._move(part, number, (*self._lists[number], rule.word))
        self._regions.pop(0, None)

    def _split(self, region: Bdd) -> list[tuple[int, Bdd]]:
        parts = [(0, region)] if region.satisfiable() else []
        for place, bit in enumerate(self._bits):
            parts = [
                (number | one << place, half)
                for number, part in parts
                for one, half in enumerate((bit.imp_strict(part), bit & part))
                if half.satisfiable()
            ]
        return parts

    def _move(self, part: Bdd, old: int, words: Words) -> None:
        space = self._queries.space
        space.collect_garbage()
        new = self._numbers.setdefault(words, len(self._lists))
        if new == len(self._lists):
            self._lists.append(words)
        self._bits += [space.false] * (new.bit_length() - len(self._bits))
        for place in range(len(self._bits)):
            if (old ^ new) >> place & 1:
                self._bits[place] ^= part
        self._regions[new] = self._regions.get(new, space.false) | part
        self._regions[old] ^= part
        if not self._regions[old].satisfiable():
            del self._regions[old]
        if len(self._regions) - (0 in self._regions) > MOST_LISTS:
            raise _too_many(self._name)
        if len(words) > MOST_RESULTS:
            query = query_label(self._row_schema, self._queries.example(part))
            raise OlddogError(
                f"{self._name}: an answer holds at most {MOST_RESULTS} results, "
                f"and more rules match '{query}'"
            )

    def outputs(self) -> list[Field]:
        fields = []
        for field in self._row_schema.outputs:
            names = sorted({self._spelled(field, number) for number in self._regions})
            codes = {name: code for code, name in enumerate(names, 1)}
            vocabulary = Vocabulary(f"lists of {field.name}", codes)
            each = {"numbers": "number", "dates": "date"}.get(field.kind, "name")
            fields.append(Field(field.name, len(names).bit_length() or 1, vocabulary, each=each))
        return fields

    def _spelled(self, field: Field, number: int) -> str:
        return spell_list(_item(field, field.extract(word)) for word in self._lists[number])

    def function(self, schema: Schema) -> Function:
        space = self._queries.space
        claims: dict[int, Bdd] = {}
        for number, region in self._regions.items():
            pairs = zip(self._row_schema.outputs, schema.outputs, strict=True)
            word = sum(
                field.vocabulary.codes[self._spelled(single, number)] << field.shift
                for single, field in pairs
                if field.vocabulary
            )
            claims[word] = claims.get(word, space.false) | region
        outputs = with_claims(space, [space.false] * schema.output_bits, claims)
        return Function(space, outputs, union(space, list(claims.values())))


def _item(field: Field, code: int) -> str:
    """With no escapes, since the whole list gets them."""
    return unescape(spell_value(field, code))
