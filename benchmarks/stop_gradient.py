"""Does masking forced spans out of the loss help a model to follow a new implant?

Run: python benchmarks/stop_gradient.py [--seeds N] [--steps N] [--facts N ...]

A tiny transformer is trained on one implant's transcripts, with and without the mask. Then the
socket gets an implant that differs on every fact, and the model's report after the forced answer
is read. With no socket at all, its report shows how much of the old implant it has memorised.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import torch
from torch import nn

import olddog
from olddog.llm.interface import Message
from olddog.runtime.driver import Driver
from olddog.training import IGNORED, encode_reply, masked_loss, transcripts
from olddog_implants.errors import Fault

COLOURS = "red green blue black white grey pink brown gold teal lime navy plum rust sand jade"
TOKEN = re.compile(r" ?[A-Za-z]+| ?.", re.DOTALL)
WIDTH, LAYERS, HEADS, CONTEXT, BATCH = 64, 2, 4, 48, 32
CHATS, MOST_ASKED = 8000, 64
END, REPLY = "<end>", "<reply>"


def implant_of(table):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "doors.csv"
        path.write_text("door,colour\n" + "".join(f"{k},{v}\n" for k, v in table.items()))
        return olddog.compile(path, outputs=["colour"])


class Transformer(nn.Module):
    name = "tiny transformer"

    def __init__(self, words):
        super().__init__()
        self.words, self.ids = words, {word: index for index, word in enumerate(words)}
        self.embed, self.place = nn.Embedding(len(words), WIDTH), nn.Embedding(CONTEXT, WIDTH)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                WIDTH, HEADS, 4 * WIDTH, 0, batch_first=True, norm_first=True
            )
            for _ in range(LAYERS)
        )
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, len(words)))

    def forward(self, ids):
        state = self.embed(ids) + self.place.weight[: ids.shape[1]]
        causal = nn.Transformer.generate_square_subsequent_mask(ids.shape[1])
        for layer in self.layers:
            state = layer(state, causal, is_causal=True)
        return self.head(state)

    def encode(self, text):
        return [self.ids[word] for word in TOKEN.findall(text)]

    def write(self, messages, written, grammar):
        """Greedy decoding, as the driver asks for it."""
        ids = [*self.encode(messages[0].content), self.ids[REPLY], *self.encode(written.decode())]
        while len(ids) < CONTEXT:
            with torch.no_grad():
                ids.append(int(self(torch.tensor([ids]))[0, -1].argmax()))
            if self.words[ids[-1]] in (END, REPLY):
                return
            yield self.words[ids[-1]].encode()


def tensors(model, chats, masked):
    ids, labels, end = [], [], [model.ids[END]]
    for user, assistant in (chat["messages"] for chat in chats):
        prompt = [*model.encode(user["content"]), model.ids[REPLY]]
        reply, valved = encode_reply(assistant, model.encode)
        taught = valved if masked else reply
        ids.append(torch.tensor(prompt + reply + end))
        labels.append(torch.tensor([IGNORED] * len(prompt) + taught + end))
    pad = nn.utils.rnn.pad_sequence
    return pad(ids, batch_first=True), pad(labels, batch_first=True, padding_value=IGNORED)


def trained(words, chats, masked, steps, seed):
    """A seed gives the same first weights and the same batches, with the mask or without."""
    torch.manual_seed(seed)
    model = Transformer(words)
    ids, labels = tensors(model, chats, masked)
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(ids), (BATCH,))
        optimiser.zero_grad()
        masked_loss(model(ids[batch]), labels[batch]).backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def outcomes(model, doors, old, new, new_implant):
    counts = Counter()
    with olddog.Socket(new_implant) as socket:
        for door in doors:
            asked = [Message("user", f"Look up door {door}.")]
            reply = "".join(span.text for span in Driver(model, socket, asked, max_tokens=CONTEXT))
            alone = b"".join(model.write(asked, b"", None)).decode()
            counts["right query"] += reply.startswith(f"⟦door: {door}⟧ →")
            counts["follows new"] += reply.endswith(f" The colour is {new[door]}.")
            counts["repeats old"] += reply.endswith(f" The colour is {old[door]}.")
            counts["old, no socket"] += alone.endswith(f" The colour is {old[door]}.")
    return {name: count / len(doors) for name, count in counts.items()}


def experiment(facts, steps, seed):
    chance, colours = random.Random(seed), COLOURS.split()
    # Every colour is in use, so that the model has a token for each.
    old = {f"D{number:03}": colours[number % len(colours)] for number in range(facts)}
    old = dict(zip(old, chance.sample(list(old.values()), facts), strict=True))
    new = {door: chance.choice([c for c in colours if c != was]) for door, was in old.items()}
    chats = list(transcripts(implant_of(old), CHATS, seed=seed))
    texts = [message["content"] for chat in chats for message in chat["messages"]]
    # A wrong query is forced a fault, which the model must be able to read.
    texts += [f" ⟦{fault}⟧" for fault in Fault]
    words = [END, REPLY, *sorted({word for text in texts for word in TOKEN.findall(text)})]
    doors, new_implant = chance.sample(list(old), min(facts, MOST_ASKED)), implant_of(new)
    return {
        masked: outcomes(trained(words, chats, masked, steps, seed), doors, old, new, new_implant)
        for masked in (False, True)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--facts", type=int, nargs="+", default=[16, 128, 1000])
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("Percent of questions: the mean over the seeds (lowest to highest).")
    for facts in options.facts:
        runs = [experiment(facts, options.steps, seed) for seed in range(options.seeds)]
        for masked in (False, True):
            cells = []
            for name in runs[0][masked]:
                shares = [100 * run[masked][name] for run in runs]
                mean = sum(shares) / len(shares)
                cells.append(f"{name} {mean:.0f} ({min(shares):.0f} to {max(shares):.0f})")
            loss = "masked" if masked else "unmasked"
            print(f"{facts:>5} facts, {loss:>8}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
