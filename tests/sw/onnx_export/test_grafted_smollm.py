"""The graft in the real 135M model, as olddog exports it and as onnxruntime-genai does."""

import ast
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

import olddog
from benchmarks.onnx_speed import MODEL, Decoder, encode
from olddog.llm import converted_model
from tests import support

EXAMPLE = support.ROOT / "examples" / "grafted_decode.py"


def export_with_genai(folder):
    # The builder needs torch and an older tokenizers, so it may live in another environment.
    python = os.environ.get("GENAI_PYTHON") or (find_spec("onnxruntime_genai") and sys.executable)
    if not python:
        pytest.skip("set GENAI_PYTHON to a Python with onnxruntime-genai, transformers and torch")
    options = ["-m", MODEL, "-o", folder, "-p", "fp32", "-e", "cpu", "-c", HF_HUB_CACHE]
    builder = [python, "-m", "onnxruntime_genai.models.builder", *options]
    subprocess.run([*builder, "--extra_options", "hf_token=false"], check=True)
    return folder


@pytest.fixture(scope="module", params=["olddog", pytest.param("genai", marks=pytest.mark.slow)])
def graphs(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    own = request.param == "olddog"
    bare = (converted_model(MODEL) if own else export_with_genai(folder)) / "model.onnx"
    result = support.olddog("graft", MODEL if own else bare, "-i", "zebes", "-o", folder / "z.onnx")
    assert result.returncode == 0, result.stderr
    yield bare, folder / "z.onnx"
    (folder / "model.onnx.data").unlink()


def test_idle_logits_are_bit_identical(graphs):
    bare, grafted = map(Decoder, graphs)
    prompt = encode("The user says ⟦room: Climb⟧ → and nothing is forced.")
    assert bare.logits(prompt).tobytes() == grafted.logits(prompt, heard=False).tobytes()
    *idle, arrow = encode(" Prose — a->b →\n\n⟦room: Climb⟧ →")
    for token in idle:
        assert bare.logits([token]).tobytes() == grafted.logits([token]).tobytes()
    assert bare.logits([arrow]).tobytes() != grafted.logits([arrow]).tobytes()


def test_the_example_gets_the_right_answer_from_the_graph_alone(graphs):
    source = EXAMPLE.read_text(encoding="utf-8")
    lines = [node for node in ast.walk(ast.parse(source)) if "Import" in type(node).__name__]
    imported = {name.name for line in lines for name in line.names}
    assert imported == {"os", "sys", "numpy", "onnxruntime", "tokenizers"}

    answer = olddog.Implant.load("zebes").ask(room="Construction Zone", items=["Morph Ball"])
    assert answer["next"] not in source
    command = [sys.executable, EXAMPLE, graphs[1], graphs[1].with_name("tokenizer.json")]
    said = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    query = "⟦room: Construction Zone; items: Morph Ball⟧ →"
    assert said.startswith(f"{query} ⟦next: {answer['next']}; gain: none⟧")
