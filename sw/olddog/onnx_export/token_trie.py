"""A tokenizer's vocabulary as bytes, and bytes to tokens by longest match, inside a graph."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from olddog.llm.checkpoint.files import Checkpoint
from olddog.llm.checkpoint.tokenizer import token_bytes
from olddog_implants.errors import OlddogError
from olddog_sim.onnx_core.builder import Value, concat, constant, loop, op, where

TOKENIZER = "tokenizer.json"
NO_TOKEN = -1

_MOST_TOKENS = 1 << 22


def read_tokens(path: Path) -> list[bytes]:
    """Each token's bytes, from a tokenizer.json. A control token has none."""
    folder = Checkpoint(str(path.parent), path.parent)
    description = folder.settings(path.name)
    with folder.reading(path.name):
        vocabulary = description["model"]["vocab"]
        ids = [*vocabulary.values()] if isinstance(vocabulary, dict) else [len(vocabulary) - 1]
        size = 1 + max(ids + [added["id"] for added in description.get("added_tokens", [])])
        if size > _MOST_TOKENS:
            raise OlddogError(f"{path} has over {_MOST_TOKENS:,} tokens")
        return token_bytes(description, size)


class _Match(NamedTuple):
    prefix: Value
    token: Value
    length: Value


class Trie:
    """Prefixes of tokens are numbered by length and then by bytes, so the children of each are
    neighbours."""

    def __init__(self, tokens: Sequence[bytes]) -> None:
        # Where two spell the same, the later one is the word and the earlier a fallback byte.
        ids = {data: token for token, data in enumerate(tokens) if data}
        every = {data[:end] for data in ids for end in range(len(data) + 1)}
        prefixes = sorted(sorted(every), key=len)
        children = Counter(prefix[:-1] for prefix in prefixes[1:])
        self._first_child = np.cumsum([1, *(children[each] for each in prefixes)], dtype=np.int32)
        self._last_byte = np.array([0, *(each[-1] for each in prefixes[1:])], np.uint8)
        self._token = np.array([ids.get(each, NO_TOKEN) for each in prefixes], np.int32)

    def longest_match(self, text: Value) -> tuple[Value, Value]:
        """The longest token that the bytes start with, and the rest. `NO_TOKEN` for no bytes."""

        def descend(depth: Value, now: _Match) -> tuple[Value, _Match]:
            bounds = constant(self._first_child)[now.prefix + [0, 1]].cast()  # noqa: RUF005
            first, end = bounds[0], bounds[1]
            hits = constant(self._last_byte)[first:end].cast().equals(text[depth])
            # With no hit this is `end`.
            child = first + op("ArgMax", concat(hits, True).cast(TensorProto.INT32))
            found = child < end
            token = constant(self._token)[where(found, child, 0)].cast()
            whole = token > NO_TOKEN
            longer = where(whole, token, now.token), where(whole, depth + 1, now.length)
            return found, _Match(child, *longer)

        match = loop(descend, _Match(constant(0), constant(NO_TOKEN), constant(0)), text.size())
        return match.token, text[match.length :]
