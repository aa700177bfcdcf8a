"""The `proxy` group of `olddog bench`, at a small size. Its upstream is scripted."""

import pytest

from olddog import Implant
from olddog.bench.host import proxy
from olddog.bench.row import Disagreement


@pytest.mark.slow
def test_every_answer_is_checked_against_the_table(monkeypatch):
    for count in ("_WARM_UP", "_TIMED", "_FOR_MEMORY"):
        monkeypatch.setattr(proxy, count, 3)
    targets = [row for row in proxy.measure() if row.target]
    assert [row.unit for row in targets] == ["ms", "ms", "ms", "kB", "ms"]
    assert all(row.peer_value > 0 for row in targets)
    monkeypatch.setattr(Implant, "ask", lambda *_, **__: {"price": "0.01"})
    with pytest.raises(Disagreement, match=r"the table has 0\.01"):
        list(proxy.measure())
