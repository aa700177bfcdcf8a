"""What the ONNX forms cost: the graft beside the bare model, a query, and the two exports.

Run: python benchmarks/onnx_speed.py [GRAPH.onnx]

The graph is SmolLM2-135M as olddog converts it, unless another export of that model is named.
Times are CPU times on one thread, and what is compared is measured turn by turn in one run.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import olddog
from olddog.cli import main as command
from olddog.llm import converted_model
from olddog.llm.checkpoint.files import Checkpoint
from olddog.llm.checkpoint.tokenizer import Tokenizer
from olddog.onnx_export.implant_to_network import implant_to_network
from olddog.onnx_export.implant_to_walk import implant_to_walk
from olddog_sim.onnx_core.builder import open_session
from olddog_sim.onnx_core.runtime import onnxruntime

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VOCABULARY, HEAD_SIZE = 49_152, 64
PROSE = (
    "The lift goes down to Brinstar, where a long corridor leads to the first upgrade. From there "
    "the way back is clear, and the player climbs to the surface with missiles in hand.\n"
) * 3
QUERY = "⟦room: Construction Zone; items: Morph Ball, Bombs⟧ →"
MOST_SLOWDOWN = 0.10
MOST_SECONDS_A_QUERY = 2


def encode(text):
    folder = converted_model(MODEL)
    return Tokenizer(Checkpoint(MODEL, folder), VOCABULARY).encode_bytes(text.encode())


class Decoder:
    """Feeds tokens to SmolLM2, bare or grafted, and carries its cache and state along."""

    def __init__(self, graph):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options)
        self._outputs = [each.name for each in self._session.get_outputs()]
        self._length, self._feed = 0, {}
        for each in self._session.get_inputs():
            if each.name.startswith("past_key_values"):
                self._feed[each.name] = np.zeros((1, each.shape[1], 0, HEAD_SIZE), np.float32)
            elif each.name == "socket_state":
                self._feed[each.name] = np.zeros((1, each.shape[1]), np.int64)
                self._feed["socket_live"] = np.zeros((0, 2), np.uint32)

    def logits(self, tokens, heard=True):
        feed, ids = self._feed, np.array([tokens], np.int64)
        self._length += len(tokens)
        feed["input_ids"], feed["attention_mask"] = ids, np.ones((1, self._length), np.int64)
        if "socket_state" in feed:
            feed["socket_mask"] = np.full_like(ids, heard)
        results = dict(zip(self._outputs, self._session.run(None, feed), strict=True))
        for name, value in results.items():
            carried = name.replace("present", "past_key_values").replace("_next_", "_")
            if carried in feed:
                feed[carried] = value
        return results["logits"]


def seconds(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def slowdown(graph, flags):
    """Prints the cost of prose and of a query, and returns that of prose."""
    with tempfile.TemporaryDirectory() as folder:
        output = str(Path(folder) / "grafted.onnx")
        took = seconds(command, ["graft", str(graph), "-i", "zebes", "-o", output, *flags])
        pair = Decoder(graph), Decoder(output)
    print(f"{' '.join(['graft', *flags])}: {took:.1f} s")
    shares = {}
    for name, text in (("prose", PROSE), ("a query", QUERY)):
        times = {decoder: [] for decoder in pair}
        for turn, token in enumerate(encode(text)):
            for decoder in pair[:: -1 if turn % 2 else 1]:
                times[decoder].append(seconds(decoder.logits, [token]))
        bare, grafted = (statistics.mean(each[1:]) for each in times.values())
        shares[name] = grafted / bare - 1
        print(f"  {name}: {1e3 * bare:.1f} ms a token bare, {shares[name]:+.1%} grafted")
    return shares["prose"]


def main():
    zebes = olddog.Implant.load("zebes")
    x = np.random.default_rng(0).normal(size=(1000, 32)).astype(np.float32)
    for convert in (implant_to_network, implant_to_walk):
        session = open_session(convert(zebes))
        took = min(seconds(session.run, None, {"x": x}) for _ in range(5))
        print(f"{convert.__name__}: {1e6 * took / len(x):.1f} µs an address, in batches of 1,000")
    with olddog.Socket(zebes, device="onnx") as socket:
        query = statistics.median(seconds(socket.feed, QUERY.encode()) for _ in range(5))
    print(f"a named query on the onnx device: {query:.2f} s")

    graph = sys.argv[1] if sys.argv[1:] else converted_model(MODEL) / "model.onnx"
    prose, *_ = [slowdown(graph, flags) for flags in ([], ["--microcode"], ["--ascii"])]
    return 0 if prose <= MOST_SLOWDOWN and query <= MOST_SECONDS_A_QUERY else 1


if __name__ == "__main__":
    sys.exit(main())
