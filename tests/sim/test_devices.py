"""The stream, the address space and the host's side of the interface, on every device."""

import pytest

import olddog
from olddog_hw.language.syntax import MAX_LIVE_WORDS
from tests.support.sockets import constant, forced, say, tutorial


def test_bytes_past_a_trigger_are_not_taken(socket):
    reply = socket.feed("⟨121.0.0.0⟩ →\n\n⟨8.0.0.0⟩ →".encode())
    assert reply == olddog.Reply(len("⟨121.0.0.0⟩ →".encode()), " ⟨127.0.0.1⟩".encode())
    assert socket.feed(b"") == olddog.Reply(0, b"")
    assert forced(socket, " ∋") == " ⟦Morph Ball Room⟧"


def test_a_trigger_far_into_a_long_text(open_socket):
    text = ("prose — " * 1000 + "⟨121.0.0.0⟩ →").encode()
    assert open_socket(tutorial()).feed(text + b"x" * 9000).taken == len(text)


def test_a_glyph_split_across_tokens_after_a_broken_one(socket):
    replies = [socket.feed(bytes([byte])) for byte in b"\xe2\x9f\xe2" + "⟨8.0.0.0⟩ →".encode()]
    assert [reply.forced for reply in replies if reply.forced] == [" ⟨10.0.0.0⟩".encode()]
    assert replies[-1].forced


def test_the_end_of_a_reply_ends_the_line_and_forgets_the_program(socket):
    assert forced(socket, "set 5 r0\nget r0") == ""
    assert socket.end_reply() == "✨#0.0.0.5\n".encode()
    forced(socket, "set 6 r0\nwrong r1\n⟨8.0.0.0⟩")
    assert socket.end_reply() == b""
    assert say(socket, "→\nget r0 ") == "→\nget r0 ✨#0.0.0.5\n"


def test_live_words_over_windows_over_the_bank(open_socket):
    socket = open_socket(
        (constant("wide", 8, 1), 256),
        constant("bank", 10, 2),
        (constant("narrow", 4, 3), 272),
        constant("other bank", 32, 4),
        *((constant(f"more{n}", 1, 10 + n), 2000 + 2 * n) for n in range(5)),
        live={273: 5},
        microcode=True,
    )
    expected = {255: 2, 256: 1, 272: 3, 273: 5, 288: 1, 512: 2, 1023: 2, 2009: 14}
    assert {address: socket.read(address) for address in expected} == expected
    assert forced(socket, "⟨0.0.4.0⟩ →") == " ⟨!address⟩"
    with pytest.raises(olddog.QueryError, match="!address"):
        socket.read(1024)

    # The named arrow reads the selected implant itself.
    assert forced(socket, "⟦key: 17⟧ →") == " ⟦value: 1⟧"
    say(socket, '\nselect "other bank"\nselect "narrow"\n')
    assert (socket.read(1024), forced(socket, "⟦key: 1⟧ →")) == (4, " ⟦value: 3⟧")


def test_live_words_change_between_any_two_tokens(socket):
    forced(socket, "⟦sta")
    for address in range(MAX_LIVE_WORDS):
        socket.write_live(address, f"90.0.0.{address}")
    assert socket.read(MAX_LIVE_WORDS - 1) == 0x5A000000 + MAX_LIVE_WORDS - 1
    assert forced(socket, "te⟧ →") == " ⟦room: Climb; items: none⟧"
    with pytest.raises(olddog.OlddogError, match="at most 64 live words"):
        socket.write_live(1000, 1)
    socket.write_live(0, None)
    assert forced(socket, "⟦state⟧ →") == " ⟦!address⟧"


def test_nothing_mounted(open_socket):
    socket = open_socket(live={0: 1}, microcode=True)
    said = say(socket, "⟦state⟧ → ⟦a: b⟧ → ⟦a⟧ ∈ ⟨0.0.0.0⟩ → ∋\nenumerate 0 255 decode 1 ")
    assert said == (
        "⟦state⟧ → ⟦!address⟧ ⟦a: b⟧ → ⟦!field⟧ ⟦a⟧ ∈ ⟨!name⟩ ⟨0.0.0.0⟩ → ⟨0.0.0.1⟩ ∋ ⟦!name⟧\n"
        "enumerate 0 255 ✨none\ndecode 1 ✨!name\n"
    )


def test_conversations_are_saved_and_restored_apart(socket):
    say(socket, 'set 9 r255\nselect "pairs"\njump end\nset 1 r255\nadd r255 1 r255 ; ⟦cell: 5')
    first = socket.save()
    socket.reset()
    assert set(socket.registers().values()) == {0}
    say(socket, "other:\nset 4 MAR\nsubtract MAR 1 fl")
    second = socket.save()
    for _ in range(2):
        socket.restore(first)
        assert forced(socket, "8⟧ →") == " ⟦key: 77; value: 45; link: 71; spare: 0⟧"
        assert forced(socket, "\nend:\nget r255 ") == "✨#0.0.0.9\n"
        socket.restore(second)
        assert forced(socket, "ag\ndecode items flag ") == '✨"Morph Ball, Missiles"\n'
        assert {k: v for k, v in socket.registers().items() if v} == {"MAR": 4, "flag": 3}


def test_two_sockets_share_nothing(open_socket):
    first, second = (open_socket(constant("c", 32, n), microcode=True) for n in (1, 2))
    say(first, "set 5 r0\nget r0 ")
    assert (first.read(9), second.read(9), second.registers()["r0"]) == (1, 2, 0)
    with pytest.raises(olddog.OlddogError, match="same socket"):
        second.restore(first.save())
    first.close()
    assert forced(second, "⟨1.1.1.1⟩ →") == " ⟨0.0.0.2⟩"
    with pytest.raises(olddog.OlddogError, match="closed"):
        first.feed(b"x")
