"""Conversations that share one device, and replacing a socket's implants."""

from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

import pytest

from olddog import DeviceError, OlddogError, Socket
from tests.support.sockets import constant, forced, pairs, say, tutorial


def test_conversations_keep_their_own_registers_parser_and_settings(open_socket):
    parent = open_socket(tutorial(), pairs(), microcode=True)
    assert say(parent, "set 7 r0\nget r0\nset 8 r").endswith("#0.0.0.7\nset 8 r")
    texts = ["add r0 1 r0\nget r0\n", "get r0\n⟦room: Climb⟧ →", 'select "pairs"\n']
    sockets = [parent.conversation(), parent.conversation(microcode=False), parent.conversation()]
    heard = [b""] * 3
    stretches = [
        [text.encode()[at : at + 5] for at in range(0, len(text) * 3, 5)] for text in texts
    ]
    for step in zip_longest(*stretches, fillvalue=b""):
        for index, data in enumerate(step):
            heard[index] += sockets[index].feed(data).forced if data else b""
    assert [each.decode() for each in heard] == [
        "✨#0.0.0.1\n",
        " ⟦next: Pit Room; gain: none⟧",
        '✨"pairs"\n',
    ]
    assert forced(parent, "1\nadd r0 r1 r0\nget r0\n") == "✨#0.0.0.15\n"
    assert forced(parent, "⟦Parlor⟧ ∈") == " ⟨10.0.0.0⟩"


@pytest.mark.parametrize("ascii", [False, True])
def test_bytes_that_wait_for_the_device_are_answered_as_ever(ascii):
    text = "So ⟦Parlor⟧ ∈ → ∋ and ⟨10.0.0.0⟩ -> [[Climb]] -# -> -: end".encode()
    with Socket(tutorial(), ascii=ascii) as parent:
        expected, socket, result = say(parent, text), parent.conversation(), b""
        for at in range(len(text)):
            parent.registers()
            result += text[at : at + 1] + socket.feed(text[at : at + 1]).forced
    assert result.decode() == expected != text.decode()


def test_threads_share_a_device_and_its_live_words(open_socket):
    parent = open_socket(constant("five", 1, 5), microcode=True)

    def count(number):
        with parent.conversation() as socket:
            socket.write_live(100 + number, number)
            say(socket, f"add r0 {number} r0\nget r0\n")
            return forced(socket, f"add r0 {number} r0\nget_decimal r0\n")

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(count, [1, 2, 3])) == ["✨2\n", "✨4\n", "✨6\n"]
    assert parent.live == {101: 1, 102: 2, 103: 3}
    assert parent.read(103) == 3


def test_loading_ends_other_conversations_and_keeps_live_words(open_socket):
    parent = open_socket(constant("five", 1, 5), live={9: 9})
    other, saved = parent.conversation(), parent.save()
    parent.load(constant("six", 1, 6))
    assert (parent.read(0), parent.read(9), parent.conversation().read(1)) == (6, 9, 6)
    with pytest.raises(DeviceError, match="replaced"):
        other.feed(b"a")
    with pytest.raises(OlddogError, match="replaced"):
        parent.restore(saved)
    last = parent.conversation()
    parent.close()
    with pytest.raises(DeviceError, match="closed"):
        last.feed(b"a")
