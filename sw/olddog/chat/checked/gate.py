"""Holds a draft's queries against the evidence. One that fails shows no value."""

from dataclasses import replace

from ...evidence.decision import Decision, Query, asking
from ...evidence.interpreter import Understanding
from ...evidence.request import Evidence, Fill, Request
from ...evidence.slots import Slot
from ..retelling import query_of
from .draft import Draft


def gated(understood: Understanding, draft: Draft) -> Understanding:
    """Where the model and the host read the message differently, the user is asked."""
    decisions = list(understood.decisions)
    if not decisions:
        return understood
    queries = [
        (table, query_of(table, each.trigger))
        for each in draft.queries
        for table in dict.fromkeys(decision.request.table for decision in decisions)
        if each.trigger.implant is table.implant and each.trigger.inputs is not None
    ]
    for table, query in queries:
        own = [at for at, each in enumerate(decisions) if each.request.table is table]
        differences = {at: _differences(decisions[at], query) for at in own}
        at = min(own, key=lambda at: len(differences[at]))
        decision = decisions[at]
        if decision.outcome == "listed":
            decisions[at] = asking(decision.request, decision.about)
        elif decision.outcome == "answered" and differences[at]:
            fills = dict(decision.request.fills)
            for slot in differences[at]:
                fills[slot] = Fill(Evidence.INFERRED, (*fills[slot].values, query[slot]))
            decisions[at] = asking(Request(table, fills), differences[at])
        elif decision.outcome == "answered":
            # The model's choice among readings, or of an input that does not matter, stands.
            # At an open end one code is many numbers, and the sentence must have the user's.
            same = {s: v for s, v in decision.queries[0].items() if v.codes == query[s].codes}
            decisions[at] = replace(decision, queries=({**query, **same},))
    context = replace(understood.context, requests=tuple(each.request for each in decisions))
    return replace(
        understood,
        context=context,
        decisions=tuple(decisions),
        of_state=understood.of_state and not queries,
    )


def _differences(decision: Decision, query: Query) -> list[Slot]:
    fills = decision.request.fills
    return [
        slot
        for slot, value in query.items()
        if slot not in decision.idle
        and not any(value.codes[0] in each.codes for each in fills[slot].values)
    ]
