"""The ASCII notation, on every device."""

import pytest

from olddog.runtime.playback import play
from olddog_hw.language.syntax import ASCII_SPELLING
from olddog_implants.schema.fields import Field, Vocabulary
from tests.support.sockets import DATA, echo, forced, pairs, say, tutorial


@pytest.mark.parametrize("name", ["navigation", "linked-list", "names", "faults"])
def test_transcripts_in_ascii(open_socket, name):
    live = {0: "121.0.0.0", 1: "121.0.0.0"}
    socket = open_socket(tutorial(), (pairs(), 0), live=live, microcode=True, ascii=True)
    text = (DATA / "transcripts" / f"{name}.txt").read_text(encoding="utf-8")
    text = text.translate(str.maketrans(ASCII_SPELLING))
    assert text.isascii()
    pieces = list(play(socket, text))
    assert b"".join(piece.text for piece in pieces).decode() == text
    assert any(piece.complaint for piece in pieces) == (name == "faults")


def test_glyphs_are_still_read_and_lookalikes_are_prose(open_socket):
    socket = open_socket(tutorial(), microcode=True, ascii=True)
    assert forced(socket, "⟨8.0.0.0⟩ →") == " <10.0.0.0>"
    prose = "\nif a[i] <= b[j[k]] -> c == d, <b> -> <1.5 -> x =>\n"
    assert say(socket, prose) == prose
    assert forced(socket, "get r0==>") == "#0.0.0.0\n"
    assert forced(socket, "a ===>") == "!syntax\n"
    assert forced(socket, "enumerate #8.0.0.0 255 ").endswith(" ...\n")


def test_ascii_spellings_mean_nothing_unless_asked_for(socket):
    text = "<8.0.0.0> -> [[Climb]] -# ⟦Climb⟧ -# ⟨8.0.0.0⟩ -: ==>\n"
    assert say(socket, text) == text


def test_names_that_hold_the_ascii_brackets(open_socket):
    names = Vocabulary("v", {"<10": 1, "a[[1]]": 2, "⟦…": 3})
    socket = open_socket(echo("x", Field("x[0]", 2, names)), ascii=True)
    for name in ("<10", r"a\[\[1\]\]", r"\⟦…"):
        assert forced(socket, f"[[x[0]: {name}]] ->") == rf" [[x\[0\]: {name}]]"
