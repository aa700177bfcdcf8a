"""Text to tokens and tokens to bytes, such that no message can spell a control token."""

import json
import re
import secrets
from collections.abc import Iterable
from typing import Any

import tokenizers

from olddog_implants.errors import OlddogError

from .files import Checkpoint, first_line

_BYTE_PIECE = re.compile(r"<0x([0-9A-Fa-f]{2})>")


class Tokenizer:
    """`tokens` holds each token's bytes; a control token has none. `stops` end a reply."""

    def __init__(self, checkpoint: Checkpoint, size: int) -> None:
        description = checkpoint.settings("tokenizer.json")
        with checkpoint.reading("tokenizer.json"):
            self._added = {token["content"]: token for token in description.get("added_tokens", [])}
            self.tokens = token_bytes(description, size)
            self._by_bytes = {data: token for token, data in enumerate(self.tokens) if data}
            pieces = _pieces(description["model"])
        self._longest = max(map(len, self.tokens))
        if not all(bytes([byte]) in self._by_bytes for byte in _NOTATION):
            raise OlddogError(
                f"{checkpoint.name} is not supported: its tokenizer cannot write every character; "
                "it must be byte-level BPE, or SentencePiece with byte fallback"
            )
        self.stops = _stops(checkpoint, {**pieces, **self._added_ids()}, size)

        # The library sees no added token but this one, which no text can guess.
        self._secret = f"\ue000{secrets.token_hex(16)}"
        self._library = _load(checkpoint, description, self._secret)
        self._stand_in = self._encode(self._secret)[-1]
        self._spellings = sorted(self._added, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, self._spellings)) or "(?!)")

    def _added_ids(self) -> dict[str, int]:
        return {spelling: token["id"] for spelling, token in self._added.items()}

    def added_tokens(self, spellings: Iterable[str]) -> list[int]:
        return [self._added[each]["id"] for each in spellings if each in self._added]

    def quote(self, text: str) -> str:
        """A message's text, in which `encode_prompt` will find no added token."""
        text = text.encode(errors="replace").decode()
        return self._pattern.sub(lambda found: self._disguise(found[0]), text)

    def _disguise(self, spelling: str) -> str:
        return f"{self._secret}{spelling.encode().hex()}\ue001"

    def encode_prompt(self, prompt: str) -> list[int]:
        """The tokens of a chat template's output, whose messages went through `quote`."""
        texts = self._pattern.split(prompt)
        added = [self._added[spelling] for spelling in self._pattern.findall(prompt)]
        for index, token in enumerate(added):
            if token.get("lstrip"):
                texts[index] = texts[index].rstrip()
            if token.get("rstrip"):
                texts[index + 1] = texts[index + 1].lstrip()
        disguised = re.compile(f"{self._secret}([0-9a-f]+)\ue001")
        texts = [disguised.sub(lambda found: bytes.fromhex(found[1]).decode(), t) for t in texts]
        waiting, tokens = iter(added), []
        for token_id in self._encode(self._secret.join(texts)):
            if token_id == self._stand_in:
                tokens.append(next(waiting)["id"])
            elif self.tokens[token_id]:
                tokens.append(token_id)
            else:
                # A Unigram model can reach a control token's piece from its plain spelling.
                spellings = (text for text, known in self._added_ids().items() if known == token_id)
                tokens += self._longest_match(next(spellings, "").encode())
        return tokens

    def encode_bytes(self, data: bytes) -> list[int]:
        """Tokens that spell exactly these bytes in the middle of a text."""
        # The line end takes the blank that SentencePiece puts before a text.
        tokens = self._encode("\n" + data.decode(errors="replace"))
        if self._stand_in not in tokens and all(self.tokens[token] for token in tokens):
            for start in (1, 2):
                if b"".join(self.tokens[token] for token in tokens[start:]) == data:
                    return tokens[start:]
        return self._longest_match(data)

    def _longest_match(self, data: bytes) -> list[int]:
        tokens, start = [], 0
        while start < len(data):
            ends = range(min(len(data), start + self._longest), start, -1)
            end = next((end for end in ends if data[start:end] in self._by_bytes), None)
            # A vocabulary may lack a few bytes that its training text never held.
            if end is not None:
                tokens.append(self._by_bytes[data[start:end]])
            start = end or start + 1
        return tokens

    def _encode(self, text: str) -> list[int]:
        return list(self._library.encode(text, add_special_tokens=False).ids)


_NOTATION = bytes(range(0x20, 0x7F)) + "\n⟦⟧⟨⟩→∈∋✨".encode()


def named_tokens(checkpoint: Checkpoint) -> dict[str, str]:
    """The spellings of `bos_token`, `eos_token` and their like."""
    spellings = {}
    for file in ("special_tokens_map.json", "tokenizer_config.json"):
        for key, token in checkpoint.settings(file, optional=True).items():
            spelling = token.get("content") if isinstance(token, dict) else token
            if key.endswith("_token") and isinstance(spelling, str):
                spellings[key] = spelling
    return spellings


def _stops(checkpoint: Checkpoint, ids: dict[str, int], size: int) -> list[int]:
    stops: list[object] = [ids.get(named_tokens(checkpoint).get("eos_token", ""))]
    for file in ("generation_config.json", "config.json"):
        given = checkpoint.settings(file, optional=True).get("eos_token_id")
        stops += given if isinstance(given, list) else [given]
    known = [stop for stop in stops if isinstance(stop, int) and 0 <= stop < size]
    if not known:
        raise OlddogError(f"{checkpoint.name} is not supported: it names no eos_token")
    return list(dict.fromkeys(known))


def _load(checkpoint: Checkpoint, description: dict[str, Any], stand_in: str) -> Any:
    unwanted = dict.fromkeys(["padding", "truncation", "post_processor"])
    try:
        library: Any = tokenizers.Tokenizer.from_str(
            json.dumps({**description, **unwanted, "added_tokens": []})
        )
        library.add_special_tokens([stand_in])
        # Since 1.0 a tokenizer must be compiled.
        return library.compile() if hasattr(library, "compile") else library
    except Exception as error:  # the library raises nothing more specific
        raise OlddogError(f"{checkpoint.name}: tokenizer.json: {first_line(error)}") from None


def _pieces(model: dict[str, Any]) -> dict[str, int]:
    if isinstance(model["vocab"], dict):
        return model["vocab"]
    return {piece: token for token, (piece, _score) in enumerate(model["vocab"])}


def token_bytes(description: dict[str, Any], size: int) -> list[bytes]:
    model = description["model"]
    spelled = {}
    if '"ByteLevel"' in json.dumps(description.get("decoder")):
        alphabet = _byte_level_alphabet()
        for piece, token in _pieces(model).items():
            spelled[token] = b"".join(alphabet.get(char) or char.encode() for char in piece)
    elif model.get("byte_fallback"):
        for piece, token in _pieces(model).items():
            byte = _BYTE_PIECE.fullmatch(piece)
            spelled[token] = bytes.fromhex(byte[1]) if byte else piece.replace("▁", " ").encode()
    if max(spelled, default=0) >= size:
        raise ValueError(f"it has more than the {size} tokens of config.json")
    for added in description.get("added_tokens", []):
        spelled[added["id"]] = b"" if added.get("special") else added["content"].encode()
    return [spelled.get(token, b"") for token in range(size)]


def _byte_level_alphabet() -> dict[str, bytes]:
    """Printable Latin-1 stands for itself, and the other bytes take the letters from U+0100 on."""
    printable = [byte for byte in range(256) if chr(byte).isprintable() and byte != 0x20]
    others = [byte for byte in range(256) if byte not in printable]
    alphabet = {chr(byte): bytes([byte]) for byte in printable}
    return alphabet | {chr(0x100 + index): bytes([byte]) for index, byte in enumerate(others)}
