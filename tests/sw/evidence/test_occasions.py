"""A month or a day counts only where it is the time that the question is about."""

import pytest

TABLES = [("pitch", "tent", "date"), ("cruise", "suite", "month")]


@pytest.mark.parametrize(("table", "thing", "slot"), TABLES)
@pytest.mark.parametrize(
    "text",
    [
        "It's a present for June. How much is a {}?",
        "I'm booking a {} for May, my wife.",
        "A {} for my friend May, please.",
        "A {} for June and her husband?",
        "A {} for June's birthday?",
        "Mrs May would like a {}.",
        "A {} in the name of May Chen.",
        "I live on March Street and want a {}.",
        "We'll march in, so what is a {}?",
        "How much is a {}? Thanks, June",
        "I retire in May. How much is a {}?",
        "I got your letter of 3 March. How much is a {}?",
        "I rang you on 3 March about a {}.",
        "How are you today? How much is a {}?",
    ],
)
def test_a_namesake_or_another_occasion_gives_no_answer(ask, table, thing, slot, text):
    assert ask(table, text.format(thing)).gist in (f"asked {slot}", f"listed {slot}")


@pytest.mark.parametrize(("table", "thing", "slot"), TABLES)
@pytest.mark.parametrize(
    "text",
    [
        "How much is a {} for June?",
        "How much is a {} in June for my aunt?",
        "We'd like to come in June. How much is a {}?",
        "How much is a {}? It's for my wife and me, sometime in June.",
        "A {} in March >> and if I hold off until June?",
        "I retire in June. How much is a {}? >> yes",
    ],
)
def test_the_time_that_is_asked_about_is_used(ask, table, thing, slot, text):
    assert ask(table, text.format(thing)).gist == ask(table, f"{thing} in June").gist
    assert ask(table, text.format(thing)).gist.startswith(f"{thing}; ")
