"""A quick part of the common suite on the `onnx` device. `make test-slow` runs all of it."""

import numpy as np
import pytest
from hypothesis import given, settings

import olddog
from olddog.runtime.playback import play
from olddog_hw.images.core import Image
from olddog_hw.isa import Native, Op
from olddog_hw.language.mounts import Mounts
from olddog_hw.memory.memory_map import BUFFERS, BUFFERS_END
from olddog_sim.onnx_core.device import OnnxDevice
from tests.sim import test_devices
from tests.sim.language import test_microcode, test_named_queries, test_relations, test_wide
from tests.sim.verilator.test_model_against_rtl import agree, seeded, sentence
from tests.support import texts
from tests.support.sockets import DATA, odd, pairs, tutorial, wide

test_bytes_past_a_trigger = test_devices.test_bytes_past_a_trigger_are_not_taken
test_live_words = test_devices.test_live_words_over_windows_over_the_bank
test_conversations = test_devices.test_conversations_are_saved_and_restored_apart
test_arithmetic = test_microcode.test_arithmetic
test_jumps = test_microcode.test_jumps
test_the_limit = test_microcode.test_the_limit_counts_the_models_instructions_exactly
test_enumerate = test_microcode.test_enumerate
test_any_name_survives = test_relations.test_any_name_survives
test_wide_query = test_wide.test_a_wide_query_is_saved_half_way
test_look_alikes = test_named_queries.test_a_name_may_look_like_a_query
test_zebes = test_relations.test_zebes


@pytest.fixture
def open_socket():
    return lambda *implants, **options: olddog.Socket(*implants, device="onnx", **options)


@pytest.mark.parametrize("name", ["navigation", "linked-list", "names", "faults"])
def test_transcripts_come_out_unchanged(open_socket, name):
    live = dict.fromkeys([0, 1], "121.0.0.0")
    socket = open_socket(tutorial(), (pairs(), 0), live=live, microcode=True)
    text = (DATA / "transcripts" / f"{name}.txt").read_text(encoding="utf-8")
    assert b"".join(piece.text for piece in play(socket, text)).decode() == text
    assert socket.clocks is None


@pytest.fixture(scope="module")
def sockets():
    options = {"live": {0: 0x3B123456}, "microcode": True, "limit": 100}
    mounts = [odd(), tutorial(), (pairs(), "9.0.0.0"), wide()]
    return [olddog.Socket(*mounts, device=device, **options) for device in ("model", "onnx")]


@pytest.mark.slow
@settings(max_examples=25)
@given(rng=seeded)
def test_random_texts_against_the_model(sockets, rng):
    whole, other = (sentence(rng, sockets[0].implants) for _ in range(2))
    agree(sockets, rng, whole.encode() + texts.damaged(rng, other))


@pytest.mark.parametrize("address", [BUFFERS - 4, BUFFERS_END])
def test_a_store_that_the_state_could_not_keep_stops_the_device(address):
    def run(address):
        program = [Native(Op.STORE_WORD, b=address, constant=True), Native(Op.RECEIVE)]
        code = np.array([each.encode() for each in program], "<u8").tobytes()
        image, device = Image.of(Mounts()), OnnxDevice()
        device._boot(Image(code + image.rows[len(code) :], image.nodes))
        return device._exchange([], 0)

    assert run(BUFFERS) == ([], 0)
    with pytest.raises(olddog.DeviceError, match="has stopped"):
        run(address)
