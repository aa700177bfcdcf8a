"""The questions of a run, and what is true of each."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from olddog_implants.errors import Fault, OlddogError, QueryError
from olddog_implants.implant import Implant, covered_word
from olddog_implants.schema.fields import Vocabulary
from olddog_implants.schema.notation import name_key
from olddog_implants.schema.terms import parse_terms, split_implant
from olddog_implants.support.encodings import read_text

from ...evidence.wording import listed
from ...prompting.styles import Query, terms_of
from . import game_templates

# Repeated, so that a short run has the same mix as a long one.
_KINDS = (*("plain", "negation", "hypothetical", "loose") * 2, "unknown", "plain")
_TRIES = 1000
_TEMPLATES_TRIED = 10
_LARGEST_SHARE = 0.15  # of the questions, for any one answer


@dataclass(frozen=True)
class Question:
    """`query` is the right one, as it would stand between ⟦ and ⟧."""

    text: str
    query: str
    kind: str


def address_of(implant: Implant, query: str) -> int:
    """As a socket with this one implant reads the query."""
    name, terms = split_implant(query)
    is_named = name is not None and name_key(name) == name_key(implant.name)
    return parse_terms(implant.schema.inputs, terms if is_named else query, implant.declarations)


def answer_to(implant: Implant, query: str) -> int | None:
    """The word that answers a query, or None if the implant does not know."""
    try:
        return covered_word(implant, address_of(implant, query))
    except QueryError as error:
        if error.fault in (Fault.NAME, Fault.UNKNOWN, Fault.RANGE):
            return None
        raise


def read_questions(path: Path, implant: Implant) -> list[Question]:
    """One JSON object a line, with `question`, `query` and perhaps `kind`."""
    questions = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            texts = entry["question"], entry["query"], entry.get("kind", "own")
            if not all(isinstance(text, str) and text.strip() for text in texts):
                raise TypeError
            answer_to(implant, texts[1])
        except (ValueError, TypeError, KeyError, RecursionError):
            cause = 'it is not like {"question": "…", "query": "field: value"}'
            raise OlddogError(f"{path}, line {number}: {cause}") from None
        except QueryError as error:
            raise OlddogError(f"{path}, line {number}: {error}") from None
        questions.append(Question(*texts))
    if not questions:
        raise OlddogError(f"{path} holds no questions")
    return list(dict.fromkeys(questions))


def suits_templates(implant: Implant) -> bool:
    """Whether the implant is one of rooms and items."""
    fields = implant.schema.inputs
    shape = [(field.name, field.is_flags) for field in fields]
    is_rich = all(field.vocabulary and len(field.vocabulary.codes) > 3 for field in fields)
    return shape == [("room", False), ("items", True)] and is_rich


def make_questions(implant: Implant, split: str, count: int) -> list[Question]:
    """Always the same ones, and a longer list starts with the shorter."""
    maker = _Maker(implant, split)
    return [maker.question(_KINDS[index % len(_KINDS)]) for index in range(count)]


class _Maker:
    def __init__(self, implant: Implant, split: str) -> None:
        if not suits_templates(implant):
            raise OlddogError(f"{implant.name} is not about rooms and items")
        self._implant = implant
        self._rooms, self._items = (f.vocabulary for f in implant.schema.inputs if f.vocabulary)
        self._rng = random.Random(f"{implant.name} {split}")
        self._half = slice(game_templates.SPLITS.index(split), None, 2)
        self._answers: Counter[int | None] = Counter()
        self._asked: set[str] = set()
        self._templates = {
            "plain": self._in_turn(game_templates.PLAIN),
            "loose": self._in_turn(game_templates.PLAIN),
            "negation": self._in_turn(game_templates.NEGATION),
            "hypothetical": self._in_turn(game_templates.HYPOTHETICAL),
            "unknown": self._unknown_templates(),
        }

    def question(self, kind: str) -> Question:
        # In a small implant, a template with few slots is soon used up.
        for template in islice(self._templates[kind], _TEMPLATES_TRIED):
            if question := self._from(template, kind):
                return question
        raise OlddogError(f"{self._implant.name} is too small for so many different questions")

    def _from(self, template: str, kind: str) -> Question | None:
        # For half of the questions that name a distraction, falling for it must change the answer.
        decisive = self._rng.random() < 0.5
        for _ in range(_TRIES):
            question, naive = self._fill(template, kind)
            answer = self._leading(question.query)
            if question.text in self._asked or (answer is None) != (kind == "unknown"):
                continue
            common = self._answers[answer] > _LARGEST_SHARE * len(self._asked)
            idle = decisive and naive != question.query and self._leading(naive) == answer
            if kind == "unknown" or not (common or idle or self._gives_away(question, naive)):
                self._answers[answer] += 1
                self._asked.add(question.text)
                return question
        return None

    def _in_turn(self, choices: Sequence[str]) -> Iterator[str]:
        return cycle(choices[self._half])

    def _unknown_templates(self) -> Iterator[str]:
        rooms, items = (
            self._in_turn(game_templates.PLAIN),
            self._in_turn(game_templates.UNLISTED_ITEM),
        )
        return (next(source) for source in cycle([rooms, rooms, items]))

    def _fill(self, template: str, kind: str) -> tuple[Question, str]:
        """A question, and the query of someone who overlooks its negation or its supposition."""
        rng = self._rng
        room, elsewhere = rng.sample(list(self._rooms.codes), 2)
        count = rng.randint(1, 3) if "{has}" in template else 0
        other, *has = rng.sample(list(self._items.codes), count + 1)
        strange = rng.choice(game_templates.STRANGE_ITEMS[self._half])
        loses = rng.choice(has or [other])
        if kind == "unknown" and "{strange}" not in template:
            room = rng.choice(game_templates.STRANGE_ROOMS[self._half])
        held = [item for item in has if item != loses or "{loses}" not in template]
        held += [other] * ("{gets}" in template) + [strange] * ("{strange}" in template)
        naive_items = held if "{strange}" in template else has + [other] * ("{lacks}" in template)
        naive = self._terms(elsewhere if "{elsewhere}" in template else room, naive_items)
        query = self._terms(room, held)
        if kind == "loose":
            slip = rng.randrange(len(has) + 1)
            room = self._loosely(room, self._rooms, slip == len(has))
            has = [self._loosely(item, self._items, slip == at) for at, item in enumerate(has)]
        slots = {"lacks": other, "gets": other, "loses": loses, "strange": strange}
        text = template.format(room=room, elsewhere=elsewhere, has=listed(has), **slots)
        return Question(text.lower() if kind == "loose" else text, query, kind), naive

    def _loosely(self, name: str, vocabulary: Vocabulary, slip: bool) -> str:
        """Without punctuation, and perhaps with a letter dropped, doubled, swapped or mistaken."""
        name = " ".join(re.sub(r"[^\w ]", " ", name.replace("'", "")).split())
        words = list(re.finditer(r"[^\W\d]{5,}", name))
        if not slip or not words:
            return name
        word = self._rng.choice(words)
        at = self._rng.randrange(word.start() + 1, word.end() - 1)
        first, second = name[at], name[at + 1]
        wrong = self._rng.choice("aeiou")
        slips = [second, first * 2 + second, second + first, wrong + second]
        slipped = name[:at] + self._rng.choice(slips) + name[at + 2 :]
        return slipped if vocabulary.code(slipped) is None else name

    def _terms(self, room: str, items: list[str]) -> str:
        values = zip(self._implant.schema.inputs, ([room], items), strict=True)
        return terms_of(Query(dict(values), None))

    def _leading(self, query: str) -> int | None:
        word = answer_to(self._implant, query)
        return None if word is None else self._implant.schema.outputs[0].extract(word)

    def _gives_away(self, question: Question, naive: str) -> bool:
        """Whether the answer is one of the rooms that the question names."""
        vocabulary = self._implant.schema.outputs[0].vocabulary
        names = vocabulary.names(self._leading(question.query) or 0) if vocabulary else None
        given = name_key(f"{question.query};{naive}")
        return any(f":{name_key(name)};" in given for name in names or ())
