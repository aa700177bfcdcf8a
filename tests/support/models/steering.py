"""Makes a transformers model write a given text, so that a test knows what the socket must do."""

import json

import pytest

from tests.support.models.tiny_llama import byte_level_tokenizer, sentencepiece_tokenizer

# Tokens that run past a trigger, as real vocabularies have.
LONG_TOKENS = [" → ⟦", "-> ", " ✨#", "0 ✨"]
_END = 2


def needs_transformers():
    return pytest.importorskip("transformers", reason="the transformers extra is not installed")


def tokenizer_of(kind, folder):
    """`byte-level` or `sentencepiece`."""
    transformers = needs_transformers()
    if kind == "sentencepiece":
        description = sentencepiece_tokenizer()
        steps = [{"type": "Replace", "pattern": {"String": "▁"}, "content": " "}]
        steps += [{"type": "ByteFallback"}, {"type": "Fuse"}]
        description["decoder"] = {"type": "Sequence", "decoders": steps}
        pieces = [text.replace(" ", "▁") for text in LONG_TOKENS]
    else:
        description = byte_level_tokenizer()
        from tokenizers.pre_tokenizers import ByteLevel

        spelled = ByteLevel(add_prefix_space=False, use_regex=False).pre_tokenize_str
        pieces = [spelled(text)[0][0] for text in LONG_TOKENS]
    vocabulary = description["model"]["vocab"]
    vocabulary |= {piece: token for token, piece in enumerate(pieces, len(vocabulary))}
    (folder / "tokenizer.json").write_text(json.dumps(description))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), eos_token="</s>", pad_token="<unk>"
    )


def random_model():
    transformers = needs_transformers()
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    shape = {"n_embd": 8, "n_layer": 1, "n_head": 1, "bos_token_id": 1, "eos_token_id": 2}
    return transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=272, **shape)).eval()


class Steered:
    """Goes round the socket's processor. Each row wants to write its script's parts, longest token
    first, and goes on to the next part once it has been made to write something else."""

    def __init__(self, processor, scripts):
        self._processor = processor
        self._tokens = processor._vocabulary.tokenizer.tokens
        self._ids = {data: token for token, data in enumerate(self._tokens) if data}
        self._scripts = [[part.encode() for part in script] + [b""] for script in scripts]
        self._was_forced = [False] * len(scripts)

    def __call__(self, input_ids, scores):
        for script, row in zip(self._scripts, scores, strict=True):
            row[self._wish(script[0])] += 100
        scores = self._processor(input_ids, scores)
        for index, (script, row) in enumerate(zip(self._scripts, scores, strict=True)):
            is_forced = int(row.isfinite().sum()) == 1
            if is_forced and not self._was_forced[index] and len(script) > 1:
                del script[0]
            elif not is_forced:
                script[0] = script[0].removeprefix(self._tokens[int(row.argmax())])
            self._was_forced[index] = is_forced
        return scores

    def _wish(self, text):
        starts = (text[:length] for length in range(min(len(text), 16), 0, -1))
        return next((self._ids[start] for start in starts if start in self._ids), _END)


def generate(tokenizer, processor, scripts, **options):
    import torch

    prompts = torch.ones((len(scripts), 1), dtype=torch.long)
    return random_model().generate(
        prompts,
        attention_mask=prompts,
        logits_processor=[Steered(processor, scripts)],
        **{"max_new_tokens": 300, "pad_token_id": tokenizer.pad_token_id, **options},
    )
