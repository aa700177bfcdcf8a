"""Where a stop string ends a run of spans."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olddog import Socket
from olddog.chat.stops import Stopper
from olddog.runtime.spans import Span
from tests.support.sockets import tutorial


@pytest.fixture(scope="module")
def socket():
    with Socket(tutorial()) as socket:
        yield socket


def passed(socket, spans, *stops):
    return "".join(span.text for span in Stopper(spans, stops, socket))


@settings(max_examples=150)
@given(
    st.text("ab\n⟦", max_size=12),
    st.lists(st.text("ab\n⟦", min_size=1, max_size=3), min_size=1, max_size=3),
    st.data(),
)
def test_prose_ends_at_its_first_stop_however_it_is_divided(socket, text, stops, data):
    cuts = sorted({0, len(text), *data.draw(st.lists(st.integers(0, len(text))))})
    sources = st.sampled_from(["model", "host"])
    spans = [Span(text[a:b], source=data.draw(sources)) for a, b in pairwise(cuts)]
    first = min((text.index(stop) for stop in stops if stop in text), default=len(text))
    assert passed(socket, spans, *stops) == text[:first]


@pytest.mark.parametrize(
    ("answer", "prose", "stop", "kept"),
    [
        ("next: Pit Room", "To Pit Room. Room enough.", "Room", "To Pit Room. "),
        ("next: Pit Room", "To Pit Lane.", " L", "To Pit"),
        (
            "gain: Bombs, Missiles, Varia",
            "Bombs, Missiles and Varia, then",
            ",",
            "Bombs, Missiles and Varia",
        ),
        ("price: 1200.50", "It is 1,200.5, or so", ",", "It is 1,200.5"),
        ("price: 12", "It is 12.", ".", "It is 12"),
    ],
)
def test_a_value_that_is_retold_stays_whole(socket, answer, prose, stop, kept):
    lookup = [Span("⟦room: Climb⟧ →", source="host"), Span(f" ⟦{answer}⟧", forced=True)]
    for pieces in ([prose], prose):
        text = passed(socket, [*lookup, *map(Span, pieces)], stop)
        assert text == f"⟦room: Climb⟧ → ⟦{answer}⟧{kept}"
