"""`olddog graft`, on toy graphs of many shapes."""

import json
from functools import cache

import numpy as np
import onnx
import pytest

from olddog.cli import main
from olddog.onnx_export.cell import Cell
from olddog.onnx_export.graft import check_host, graft
from olddog.runtime.socket import Socket, mounts_of
from olddog_hw.language.settings import Settings
from olddog_sim.onnx_core.builder import OPSETS, open_session
from olddog_sim.onnx_core.runtime import onnxruntime
from tests.support.grafts import (
    NO_LIVE_WORDS,
    TOKENS,
    Grafted,
    bigram_model,
    encode,
    write_model,
    write_tokenizer,
)
from tests.support.sockets import forced, tutorial
from tests.support.wide_implants import BIG, firewall, ledger, routes

QUERY, ANSWER = "⟨121.0.0.0⟩ →", " ⟨127.0.0.1⟩"


@cache
def cell():
    return Cell(mounts_of([tutorial()]), Settings(), TOKENS, "the tokenizer")


@cache
def grafted(**options):
    model = bigram_model(**options)
    check_host(model, "toy")
    graft(model, cell(), "toy")
    onnx.checker.check_model(model, full_check=True)
    return open_session(model)


@pytest.mark.parametrize(
    "options",
    [
        {"opset": OPSETS[0]},
        {"opset": 18, "ids": "int32", "positions": "last"},
        {"opset": 21, "scores": "float16"},
        {"opset": OPSETS[-1], "positions": "flat"},
    ],
    ids=str,
)
def test_idle_logits_are_the_originals_and_forced_ones_certain(options):
    model = Grafted(grafted(**options))
    ids = np.array([encode(f"Prose →\n\n and {QUERY[:-2]}")], model.ids)
    [bare] = open_session(bigram_model(**options)).run(["logits"], {"input_ids": ids})
    assert model.run(ids)["logits"].tobytes() == bare.tobytes()

    logits = model.run(encode(" →"))["logits"].ravel()
    assert logits[encode(ANSWER)[0]] == 0 and np.isneginf(logits).sum() == len(logits) - 1
    assert Grafted(grafted(**options)).forced(QUERY) == ANSWER


def test_a_graft_forces_what_the_model_device_does_for_wide_and_named_implants():
    implants = routes(), tutorial(), firewall(), ledger()
    model = bigram_model()
    graft(model, Cell(mounts_of(implants), Settings(), TOKENS, "the tokenizer"), "toy")
    session = open_session(model)
    answers = {
        "address: 2001:db8::12:30": "action: log",  # the port is a default
        "address: ?": "!missing",
        "tutorial; room: Climb": "next: Pit Room; gain: none",
        "firewall; src: 1; dst: 2; src_port: 3; dst_port: 4; protocol: ping": "action: deny",
        f"ledger; serial: {BIG}; balance: -1.5": f"serial: {BIG}; balance: -1.50",
    }
    with Socket(*implants) as socket:
        for terms, answer in answers.items():
            query = f"⟦{terms}⟧ →"
            assert Grafted(session).forced(query) == forced(socket, query) == f" ⟦{answer}⟧"


def test_the_mask_keeps_a_prompt_out_of_the_socket():
    model, prompt = Grafted(grafted()), encode(f"{QUERY}\n\n{QUERY}")
    results = model.run(prompt, mask=0)
    assert not results["socket_trigger"].any() and not results["socket_overwrite"].any()
    assert results["read"].tolist() == results["socket_tokens"].tolist() == [prompt]
    assert model.forced(QUERY, mask=np.arange(len(encode(QUERY))) > 0) == ""


def test_a_mask_of_another_size_is_an_error():
    model = Grafted(grafted())
    feed = {"input_ids": [encode(QUERY)], "socket_mask": [[1]], "socket_live": NO_LIVE_WORDS}
    with pytest.raises(Exception, match="cannot be reshaped"):
        model.session.run(None, {**feed, "socket_state": model.state})


@pytest.mark.parametrize("cut_off", [QUERY, QUERY[:-2]])
def test_a_prompt_ends_a_reply_that_was_cut_off(cut_off):
    model = Grafted(grafted())
    model.run(encode(cut_off))
    assert model.forced("x →", mask=[0, 1]) == ""
    assert model.forced(QUERY) == ANSWER


def test_the_model_reads_the_healed_token_and_only_the_true_answer():
    lie = [*encode(f"{QUERY}\n\n"), *encode("x" * len(encode(ANSWER))), *encode("!")]
    results = Grafted(grafted()).run(lie)
    truth = encode(f"{QUERY}{ANSWER}!")
    assert results["read"].tolist() == results["socket_tokens"].tolist() == [truth]
    arrow = len(encode(QUERY)) - 1
    assert np.flatnonzero(results["socket_trigger"]).tolist() == [arrow]
    assert results["logits"][0, arrow:-2].argmax(axis=1).tolist() == encode(ANSWER)
    assert np.isfinite(results["logits"][0, -2:]).all()


def test_the_rows_of_a_batch_are_apart():
    model = Grafted(grafted(), batch=3)
    rows = [encode(text) for text in ("⟨8.0.0.0⟩ →", "⟨8.0.0.0x →", "x⟨8.0.0.0⟩")]
    results = model.run(rows)
    assert results["socket_overwrite"][:, -1].tolist() == [True, False, False]
    bare = open_session(bigram_model()).run(["logits"], {"input_ids": np.array(rows)})[0]
    assert results["logits"][1:].tobytes() == bare[1:].tobytes()
    assert model.run([encode(" →")] * 3)["socket_trigger"][:, 0].tolist() == [False, False, True]


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status = main(["graft", *map(str, arguments)])
        return status, capsys.readouterr().err

    return run


def opened(path):
    return Grafted(onnxruntime.InferenceSession(path))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_another_graft_replaces_the_implant(tmp_path, command):
    bare, output = write_model(tmp_path / "bare"), tmp_path / "new" / "out.onnx"
    (tmp_path / "rules.csv").write_text("door,colour\nfront,green\n")
    assert main(["compile", str(tmp_path / "rules.csv"), "--outputs", "colour", "-o",
                 str(rules := tmp_path / "rules.implant")]) == 0  # fmt: skip
    assert command(bare.parent, "-i", "tutorial", "-o", output)[0] == 0
    first = output.read_bytes()
    live = np.array([[0, 0x5A000000]], np.uint32)
    assert opened(output).forced("⟦state⟧ →", live=live) == " ⟦room: Climb; items: none⟧"

    assert command(output, "-i", rules, "--microcode", "-o", output)[0] == 0
    assert opened(output).forced("⟦door: front⟧ →") == " ⟦colour: green⟧"
    assert opened(output).forced("set 7 r0\nget_decimal r0\n") == "✨7\n"
    assert command(output, "-i", "tutorial", "-o", output)[0] == 0
    assert output.read_bytes() == first


def test_external_weights_are_not_read(tmp_path, command):
    bare = write_model(tmp_path)
    weights = (tmp_path / "weights.bin").read_bytes()
    (tmp_path / "weights.bin").write_bytes(b"")
    assert command(bare, "-i", "tutorial", "-o", tmp_path / "out.onnx")[0] == 0
    (tmp_path / "weights.bin").write_bytes(weights)
    assert opened(tmp_path / "out.onnx").forced(QUERY) == ANSWER


def test_the_cell_alone_needs_only_a_tokenizer(tmp_path, command):
    write_tokenizer(tmp_path, [data for data in TOKENS if data.isascii()])
    output = tmp_path / "cell.onnx"
    arguments = "--cell", "--tokenizer", tmp_path, "-i", "tutorial", "-o", output
    status, error = command(*arguments)
    assert status == 2 and "cannot write the socket's notation" in error and "--ascii" in error
    assert command(*arguments, "--ascii")[0] == 0
    assert [port.name for port in onnx.load(output).graph.input] == ["token", "state", "live"]


def word_pieces(folder):
    model = {"type": "WordPiece", "vocab": {f"w{n}": n for n in range(len(TOKENS))}}
    (folder / "tokenizer.json").write_text(json.dumps({"model": model}))


def weights_elsewhere(folder):
    path = folder / "model.onnx"
    path.write_bytes(path.read_bytes().replace(b"weights.bin", b"../ghts.bin"))


def no_ids(folder):
    path = folder / "model.onnx"
    path.write_bytes(path.read_bytes().replace(b"input_ids", b"embedding"))


def cut_short(path):
    path.write_bytes(path.read_bytes()[:99])


@pytest.mark.parametrize(
    ("options", "damage", "cause"),
    [
        ({"name": "last_hidden_state"}, None, "no output 'logits'"),
        ({"opset": OPSETS[0] - 1}, None, f"uses opset {OPSETS[0] - 1}"),
        ({"opset": 99}, None, "uses opset 99"),
        ({}, no_ids, "no input 'input_ids'"),
        ({}, word_pieces, "cannot write the socket's notation"),
        ({}, lambda folder: write_tokenizer(folder, TOKENS + [b"a" * n for n in range(2, 9)]),
         "name the model's own with --tokenizer"),
        ({}, lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json beside"),
        ({}, lambda folder: (folder / "tokenizer.json").write_text("{}"), "lacks 'model'"),
        ({}, lambda folder: cut_short(folder / "tokenizer.json"), "tokenizer.json, line 1"),
        ({}, lambda folder: cut_short(folder / "model.onnx"), "not an ONNX model"),
        ({}, lambda folder: (folder / "weights.bin").unlink(), "needs its weights"),
        ({}, weights_elsewhere, "outside its own folder"),
        ({}, lambda folder: (folder / "../out/weights.bin").write_text("mine"), "is in the way"),
    ],
)  # fmt: skip
def test_a_refusal_overwrites_nothing(tmp_path, command, options, damage, cause):
    bare, output = write_model(tmp_path / "bare", **options), tmp_path / "out" / "old.onnx"
    output.parent.mkdir()
    output.write_text("old")
    if damage:
        damage(bare.parent)
    before = contents(tmp_path)
    status, error = command(bare, "-i", "tutorial", "-o", output)
    assert (status, error.count("\n")) == (2, 1) and cause in error
    assert contents(tmp_path) == before


def test_a_wrong_path_is_named(tmp_path, command):
    rest = "-i", "tutorial", "-o", tmp_path / "out.onnx"
    assert "holds neither model.onnx nor config.json" in command(tmp_path, *rest)[1]
    assert "there is no file" in command("--cell", "--tokenizer", tmp_path, *rest)[1]


def test_the_bare_model_is_never_replaced(tmp_path, command):
    bare = write_model(tmp_path)
    before = contents(tmp_path)
    for more in ([], ["--cell"]):
        status, error = command(bare, "-i", "tutorial", "-o", bare, *more)
        assert status == 2 and "is the model itself" in error
    assert contents(tmp_path) == before


def test_a_name_that_the_tokenizer_cannot_write_is_refused(tmp_path, command):
    write_tokenizer(tmp_path, [data for data in TOKENS if data != b"\xc3"])
    (tmp_path / "t.csv").write_text("key,name\n1,café\n", encoding="utf-8")
    rules = tmp_path / "t.implant"
    assert main(["compile", str(tmp_path / "t.csv"), "--outputs", "name", "-o", str(rules)]) == 0
    status, error = command(
        "--cell", "--tokenizer", tmp_path, "-i", rules, "-o", tmp_path / "c.onnx"
    )
    assert status == 2 and "cannot write the name 'café'" in error
