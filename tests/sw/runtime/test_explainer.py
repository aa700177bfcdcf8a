"""What each trigger was, on the Python model and beside the RTL."""

import pytest

from olddog import Socket
from olddog.runtime.explainer import Explainer
from olddog.runtime.playback import play
from olddog_sim.reference.trigger import Kind
from tests.support.sockets import pairs


@pytest.fixture(scope="module", params=["model", "verilator"])
def opened(request):
    mounts, live = ("tutorial", (pairs(), "9.0.0.0")), {0: "121.0.0.0"}
    with Socket(*mounts, device=request.param, live=live, microcode=True, limit=50) as socket:
        yield socket


@pytest.fixture
def socket(opened):
    opened.reset()
    return opened


def last_answer(socket, text):
    return [piece for piece in play(socket, text, explain_all=True) if piece.trigger][-1]


@pytest.mark.parametrize(
    ("text", "kind", "start", "implant", "inputs"),
    [
        ("So ⟦room: Flyway⟧ →", Kind.NAMED_ARROW, 3, "tutorial", 25 << 24),
        ("⟦x ⟦state⟧ →", Kind.STATE, 5, None, None),
        ("⟦state⟧ → →", Kind.NAMED_ARROW, 15, "tutorial", 121 << 24),
        ("⟨9.0.0.2⟩ ->", Kind.DOTTED_ARROW, 0, "pairs", 2),
        ("⟨0.0.0.0⟩ →", Kind.DOTTED_ARROW, 0, None, None),
        ("⟦Parlor⟧ ∈", Kind.CODE_OF, 0, None, None),
        ("⟨10.0.0.0⟩ ∋", Kind.NAME_OF, 0, None, None),
        ("Hm.\nset 3 r0\nget r0", Kind.PROGRAM, 4, None, None),
        ("set 7 MAR\nload MAR MDR\nset 0 MAR\nget MDR ", Kind.PROGRAM_WITH_LOAD, 0, "tutorial", 7),
    ],
)
def test_a_trigger_says_what_was_read(socket, text, kind, start, implant, inputs):
    trigger = last_answer(socket, text).trigger
    name = trigger.implant and trigger.implant.name
    assert (trigger.kind, trigger.start, name, trigger.inputs) == (kind, start, implant, inputs)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("\n⟦room: Pit⟧ →", "line 2: ⟦!name⟧ — 'Pit' is not among the rooms"),
        ("SET 1 r0\n\nget r0\n", "line 1: !syntax — 'SET 1 r0' is not a valid instruction"),
        ("get r0\n\ndivide 1 0 r0\nget r0\n", "line 3: !divide — "),
        ("get r0 ✨#0.0.0.0\njump far\nget r0 ", "line 2: !label — the label 'far' is never"),
        ("\nagain:\njump again\nget r0 ", "line 3: !limit — the program ran 50 instructions"),
        ('set 1 r0\nselect "other" ', "line 2: !name — no implant is called 'other'"),
    ],
)
def test_a_fault_has_its_cause_and_its_own_line(socket, text, complaint):
    assert last_answer(socket, text).complaint.startswith(complaint)


def test_the_devices_bytes_stay_the_authority(socket):
    explainer = Explainer(socket)
    explainer.follow("⟦room: Flyway⟧ →")
    trigger = explainer.explain(" ⟦next: Climb; gain: none⟧")
    assert (trigger.kind, trigger.inputs) == (Kind.UNEXPLAINED, None)
    assert trigger.forced == " ⟦next: Climb; gain: none⟧"
