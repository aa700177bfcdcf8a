"""A small vocabulary and a toy host graph, for the tests of the cell and the graft."""

import json

import numpy as np
import onnx
from onnx import helper, numpy_helper

from olddog.llm.checkpoint.tokenizer import _byte_level_alphabet

STOP = 0
WORDS = [" →", " →\n\n", "⟩ → and", " ⟨", "⟩", "127", ".0", " the", "1\n\n", "✨#", ">>", "Missile"]
WORDS += ["Missile Rooms"]
TOKENS = [b"", *(bytes([byte]) for byte in range(256)), *(word.encode() for word in WORDS)]
TOKENS += [b"\x92x"]
NO_LIVE_WORDS = np.zeros((0, 2), np.uint32)


def encode(text, tokens=TOKENS):
    """By longest match."""
    rest, ids = text.encode() if isinstance(text, str) else text, []
    while rest:
        data = max((data for data in tokens if rest.startswith(data)), key=len)
        ids.append(tokens.index(data))
        rest = rest[len(data) :]
    return ids


def write_tokenizer(folder, tokens=TOKENS):
    letters = {data[0]: letter for letter, data in _byte_level_alphabet().items()}
    vocab = {"".join(map(letters.get, data)): id for id, data in enumerate(tokens) if data}
    description = {
        "added_tokens": [{"id": STOP, "content": "</s>", "special": True}],
        "model": {"type": "BPE", "vocab": vocab, "merges": []},
        "decoder": {"type": "ByteLevel"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(description))


def bigram_model(*, opset=17, ids="int64", scores="float32", positions="all", name="logits"):
    """Scores each token by the one before it. `read` shows the ids that it was given, from within
    a subgraph. `positions` are all, the last, or the last with no axis for it."""
    width = len(TOKENS) + 3
    table = np.random.default_rng(0).normal(size=(width, width)).astype(scores)
    last = {"all": None, "last": [-1], "flat": -1}[positions]
    id_type, score_type = (helper.np_dtype_to_tensor_dtype(np.dtype(t)) for t in (ids, scores))
    port = helper.make_tensor_value_info
    sides = {
        side: helper.make_graph(
            [helper.make_node("Identity", ["input_ids"], [side])],
            side,
            [],
            [port(side, id_type, None)],
        )
        for side in ("then_branch", "else_branch")
    }
    nodes = [
        helper.make_node("If", ["yes"], ["read"], **sides),
        helper.make_node("Gather", ["read", "last"], ["kept"], axis=1)
        if last
        else helper.make_node("Identity", ["input_ids"], ["kept"]),
        helper.make_node("Gather", ["table", "kept"], [name]),
    ]
    shape = {"all": ["batch", "new"], "last": ["batch", 1], "flat": ["batch"]}[positions]
    constants = {"table": table, "yes": np.array(True), "last": np.array(last or 0)}
    graph = helper.make_graph(
        nodes,
        "bigram",
        [port("input_ids", id_type, ["batch", "new"])],
        [port(name, score_type, [*shape, width]), port("read", id_type, ["batch", "new"])],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def write_model(folder, **options):
    """With its weights in a file of their own."""
    folder.mkdir(exist_ok=True)
    path = folder / "model.onnx"
    onnx.save(bigram_model(**options), path, save_as_external_data=True, location="weights.bin")
    write_tokenizer(folder)
    return path


class Grafted:
    """Keeps a grafted toy model's state from call to call."""

    def __init__(self, session, batch=1):
        self.session = session
        ports = {each.name: each for each in session.get_inputs()}
        self.ids = np.int32 if ports["input_ids"].type == "tensor(int32)" else np.int64
        self.state = np.zeros((batch, ports["socket_state"].shape[1]), np.int64)

    def run(self, ids, mask=1, live=NO_LIVE_WORDS):
        ids = np.array(ids, self.ids, ndmin=2)
        mask = np.broadcast_to(mask, ids.shape).astype(np.int64)
        feed = {"input_ids": ids, "socket_mask": mask, "socket_live": live}
        names = [each.name for each in self.session.get_outputs()]
        values = self.session.run(None, {**feed, "socket_state": self.state})
        results = dict(zip(names, values, strict=True))
        self.state = results["socket_next_state"]
        return results

    def forced(self, text, **options):
        """What greedy decoding gives after the text, for as long as the socket overwrites."""
        results, said = self.run(encode(text), **options), b""
        while results["socket_overwrite"][0, -1]:
            token = results["logits"].reshape(-1, results["logits"].shape[-1])[-1].argmax()
            results, said = self.run([token], **options), said + TOKENS[token]
        return said.decode()
