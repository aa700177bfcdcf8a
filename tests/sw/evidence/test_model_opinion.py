"""A model's odds, read as an opinion. The odds are made up."""

import pytest

from olddog.chat.checked.ranking import Ranking
from olddog.llm.interface import Message
from olddog.prompting.prompt import RankingPrompt


class Odds:
    def __init__(self, odds):
        self._odds, self.written = odds, []

    def rank(self, messages, written, texts):
        self.written.append(written.decode())
        return [self._odds.get(text, 0.0) for text in texts]


def ranking(interpreter, model):
    prompt = RankingPrompt(interpreter.tables, None, ascii=False)
    return Ranking(model, prompt, [Message("user", "Hello")]), interpreter.tables[0]


def test_an_option_follows_the_earlier_inputs_and_counts_in_either_case(interpreter):
    model = Odds({" Brill⟧": 0.5, " brill⟧": 0.25, " ?⟧": 0.1})
    opinion, table = ranking(interpreter("ferry"), model)
    origin, destination = table.slots
    assert opinion.rank(table, destination, ["Brill", "?"], {origin: "Corsey"}) == [0.75, 0.1]
    assert model.written == ["⟦from: Corsey; to:"]


@pytest.mark.parametrize(
    ("odds", "shunned"),
    [({" avoid": 1}, True), ({" have": 1}, False), ({" avoid": 2, " have": 3}, None), ({}, None)],
)
def test_the_polarity_of_flags(interpreter, odds, shunned):
    opinion, table = ranking(interpreter("menu"), Odds(odds))
    assert opinion.are_shunned(table, table.slots[1]) is shunned


def test_any_table_can_be_taught(interpreter, table_names):
    for name in table_names:
        opinion, table = ranking(interpreter(name), Odds({"⟦": 0.5}))
        assert opinion.is_lookup(table) == pytest.approx(0.6), name
