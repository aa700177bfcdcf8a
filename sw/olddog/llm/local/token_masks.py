"""Holds a model's choice of tokens to a grammar, with llguidance."""

import numpy as np
from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper
from numpy.typing import NDArray

from olddog_implants.errors import OlddogError

from ..checkpoint.tokenizer import Tokenizer
from ..interface import UnusableSchema


class Vocabulary:
    """A tokenizer in the form that llguidance takes."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.stops = tokenizer.stops
        self.bos_token_id, self.eos_token_id = None, tokenizer.stops[0]
        self.tokens = [data or b"<%d>" % token for token, data in enumerate(tokenizer.tokens)]
        self.special_token_ids = [token for token, data in enumerate(tokenizer.tokens) if not data]
        self.compiled = LLTokenizer(TokenizerWrapper(self))

    def __call__(self, data: bytes) -> list[int]:
        return self._tokenizer.encode_bytes(data)


class TokenMask:
    def __init__(self, vocabulary: Vocabulary, grammar: str) -> None:
        self._vocabulary, self._is_json = vocabulary, grammar.startswith("start: %json")
        self._matcher = LLMatcher(vocabulary.compiled, grammar, log_level=0)

    def allowed(self) -> NDArray[np.bool_]:
        """For each token, whether it may come next."""
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        if self._matcher.is_error():
            cause = self._matcher.get_error().splitlines()[0]
            if self._is_json:
                raise UnusableSchema(cause)
            raise OlddogError(f"the query's grammar failed ({cause}); try without the grammar")
        size = len(self._vocabulary.tokens)
        allowed = np.unpackbits(bits, count=size, bitorder="little").astype(np.bool_)
        allowed[self._vocabulary.stops] = self._matcher.is_accepting()
        return allowed

    def only_text(self) -> bytes:
        """The one text that the grammar still allows, or nothing if there is a choice."""
        text, trial = self._matcher.compute_ff_bytes(), self._matcher.deep_copy()
        is_whole = text and trial.consume_tokens(self._vocabulary(text)) and trial.is_stopped()
        return text if is_whole else b""

    def advance(self, token: int) -> None:
        self._matcher.consume_token(token)
