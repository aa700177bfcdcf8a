"""Greedy decoding from a grafted SmolLM2. The answer comes out of the graph alone.

olddog graft HuggingFaceTB/SmolLM2-135M-Instruct -i zebes -o grafted/zebes.onnx
python examples/grafted_decode.py grafted/zebes.onnx grafted/tokenizer.json
"""

import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or onnxruntime reports to its makers

import numpy as np
import onnxruntime
import tokenizers

graph, vocabulary, *asked = sys.argv[1:]
turns = [("system", "Look up the next room in Super Metroid, and then say what it is.")]
for room, item, answer in [
    ("Climb", "Bombs", "Pit Room"),
    ("Landing Site", "Missiles", "Parlor and Alcatraz"),
    ("Pit Room", "Ice Beam", "Blue Brinstar Elevator Room"),
]:
    lookup = f"⟦room: {room}; items: {item}⟧ → ⟦next: {answer}; gain: none⟧"
    turns += [("user", f"I am in {room} with {item}."), ("assistant", f"{lookup} Go to {answer}.")]
turns.append(("user", " ".join(asked) or "I am in Construction Zone with Morph Ball."))
prompt = "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns)

tokenizer = tokenizers.Tokenizer.from_file(vocabulary)
if hasattr(tokenizer, "compile"):  # since tokenizers 1.0
    tokenizer = tokenizer.compile()
[stop] = tokenizer.encode("<|im_end|>").ids
session = onnxruntime.InferenceSession(graph)
outputs = [each.name for each in session.get_outputs()]

feed = {"socket_live": np.zeros((0, 2), np.uint32)}
for each in session.get_inputs():
    if each.name.startswith("past_key_values"):
        feed[each.name] = np.zeros((1, each.shape[1], 0, 64), np.float32)  # SmolLM2's head size
    elif each.name == "socket_state":
        feed[each.name] = np.zeros((1, each.shape[1]), np.int64)

ids = np.array([list(tokenizer.encode(prompt + "<|im_start|>assistant\n").ids)], np.int64)
length, reply = 0, []
for step in range(80):
    length += ids.size
    feed["input_ids"], feed["attention_mask"] = ids, np.ones((1, length), np.int64)
    feed["socket_mask"] = np.full_like(ids, step > 0)  # the socket never hears the prompt
    results = dict(zip(outputs, session.run(outputs, feed), strict=True))
    if step > 0:
        token = int(results["socket_tokens"][0, 0])  # the one given, unless it was healed
        if token == stop:
            break
        reply.append(token)
    feed["socket_state"] = results["socket_next_state"]
    for name in outputs:
        if name.startswith("present"):
            feed[name.replace("present", "past_key_values")] = results[name]
    ids = results["logits"][:, -1].argmax(axis=-1, keepdims=True)

sys.stdout.buffer.write(f"{tokenizer.decode(reply)}\n".encode())
