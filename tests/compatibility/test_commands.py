"""Scripts that run the commands of d3380a3. Results and statuses count, and wording does not."""

import hashlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import olddog
from tests.compatibility.support import (
    ANSWER,
    QUERY,
    QUESTION,
    assert_has,
    command,
    output,
    write_model,
    write_tokenizer,
)

RATES = "tables/rates.implant"
PARCEL = "region: EU; weight: 2.5; shipped: 2026-03-01"
TUTORIAL = ["-i", "tutorial"]


def test_the_module_is_the_command():
    arguments = [sys.executable, "-m", "olddog", "lookup", "logic/vote.implant"]
    ran = subprocess.run(arguments, input="6\n\nx: 1\n", capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (1, "0.0.0.3\n!field\n")


def test_version_and_wrong_input():
    assert re.search(r"\d+\.\d+", output("--version"))
    for arguments in (["lookup", "missing.implant", "0"], ["compile"], ["no-such-command"]):
        ran = command(*arguments)
        assert (ran.status, ran.out, bool(ran.err)) == (2, "", True)


def test_compile():
    labels = ["--name", "post", "--description", "Prices.", "--node-limit", 100_000]
    source = ["tables/rates.csv", "--outputs", "tier,price"]
    output("compile", *source, *labels, "-o", "out.implant", "--write-manifest", "out.toml")
    implant = olddog.Implant.load("out.implant")
    assert (implant.name, implant.description) == ("post", "Prices.")
    assert command("verify", "out.implant", "out.toml").status == 0
    assert command("compile", "tables/doors.toml", "--node-limit", 2).status == 2


def test_lookup_and_why():
    answer = "tier: parcel; price: 9.50\n"
    assert output("lookup", RATES, PARCEL) == answer
    assert output("lookup", "tables/rates.csv", "--outputs", "tier,price", PARCEL) == answer
    assert output("lookup", "logic/vote.pla", "0.0.0.6", "6", "0x6") == "0.0.0.3\n" * 3
    for rest in ([PARCEL], ["tables/rates.csv", PARCEL], ["--source", "tables/rates.csv"]):
        shown = output("why", RATES, *rest, stdin=PARCEL)
        assert shown.startswith(answer) and "rates.csv:3" in shown


def test_verify_why_and_diff_see_an_edit():
    edited = Path("edited.csv")
    edited.write_text(Path("tables/rates.csv").read_text().replace("<2.5", "<=2.5"))
    assert command("verify", RATES, edited, "--node-limit", 100_000).status == 1
    assert command("why", RATES, edited, PARCEL).status == 1
    ran = command("diff", RATES, edited, "--json", "--examples", 1, "--node-limit", 100_000)
    found = json.loads(ran.out)
    assert_has(found, {"changed": 2, "altered": 2, "added": 0, "removed": 0, "layout": []})
    [example] = found["examples"]
    assert (ran.status, example["after"]) == (1, "tier: light; price: 4.90")
    assert "weight: 2.5" in example["query"] and "parcel" in example["before"]


def test_inspect():
    assert "weight" in output("inspect", RATES)
    assert "weight" in output("inspect", RATES, "--diagram")
    assert "9.50" in output("inspect", RATES, "--path", PARCEL, "--picture", "rates.svg")
    assert "<svg" in Path("rates.svg").read_text("utf-8")
    found = json.loads(output("inspect", RATES, "--json", "--path", PARCEL))
    boards = dict.fromkeys(["icebreaker", "ulx3s-25f", "ulx3s-85f", "tang-nano-9k"], "on-chip")
    assert_has(found, {"facts": 4096, "addresses": 4096, "boards": boards})
    assert found["nodes"] >= found["depth"] >= len(found["path"]["steps"]) > 0
    assert (sorted(found["order"]), found["bytes"] > 0) == (list(range(12)), True)


def test_run():
    def played(text, *flags):
        return command("run", *TUTORIAL, *flags, "-", stdin=text)[:2]

    assert played("add 2 3 r0\nget_decimal r0 \n") == (0, "add 2 3 r0\nget_decimal r0 ✨5\n")
    assert played("get r0 \n", "--no-microcode", "--stats") == (0, "get r0 \n")
    assert played("<7.0.0.0> ->", "--ascii", "--live", "7.0.0.0=9") == (0, "<7.0.0.0> -> <0.0.0.9>")
    assert played("⟦Parlor⟧ ∈ ⟨1.0.0.0⟩", "--device", "model") == (1, "⟦Parlor⟧ ∈ ⟨10.0.0.0⟩")
    status, text = played("set 1 r0\nset 2 r0\nset 3 r0\nget r0 \n", "--limit", 2)
    assert (status, text.split()[-1]) == (1, "✨!limit")


def test_chat(engine):
    engine.texts += [QUERY, " Go."] * 2
    server = ["--llm", engine.url, "--model", "scripted", "--resume", "turn", "--timeout", 30]
    shown = output("chat", *TUTORIAL, "--live", "0=121.0.0.0", *server, QUESTION)
    assert f"►{ANSWER}◄" in shown
    assert engine.requests[0]["grammar"] and engine.requests[1]["messages"][-1]["role"] == "user"
    hidden = output("chat", *TUTORIAL, *server, "--hide-socket", "--no-grammar", stdin=QUESTION)
    assert hidden.strip() == "Go."
    assert "grammar" not in engine.requests[2]
    engine.texts += ["[[Parlor]] -#", " Stop here, not there."]
    style = ["--ascii", "--style", "dotted", "--max-tokens", 23, "--threads", 1]
    shown = output("chat", *TUTORIAL, *server, *style, QUESTION)
    assert "►<10.0.0.0>◄" in shown and "not there" not in shown


def test_chat_with_stored_tasks(engine):
    engine.texts += ["Cheered.", "Dug."]
    orders = ["/defer dig when room is Flyway", "/change 9 when room is Parlor", "/cancel 1"]
    orders += ["/set room is Parlor", "/tasks", "/history"]
    flags = ["--live", "0=121.0.0.0", "--tasks", "agent/tasks.sqlite", "--llm", engine.url]
    shown = output("chat", *TUTORIAL, *flags, stdin="\n".join(orders) + "\n")
    assert [text for text in ("Cheered.", "Dug.", "count", "Grüß dich!") if text not in shown] == []


def test_demo(engine):
    engine.texts += ["⟦state⟧ →", "", "On.", "Yes."]
    flags = ["--state", "room: Climb; items: Bombs", "--device", "model", "--llm", engine.url]
    assert "►⟦room: Climb; items: Bombs⟧◄" in output("demo", "tutorial", *flags)


def test_eval(engine):
    methods = ["none", "table", "retrieved", "tool", "named", "named-ascii", "dotted", "microcode"]
    flags = [f"--method={method}" for method in methods] + ["-n", 1, "--split", "tune"]
    output("eval", "tutorial", *flags, "--llm", engine.url, "--results", "r.jsonl")
    results = map(json.loads, Path("r.jsonl").read_text().splitlines())
    assert sorted(result["method"] for result in results) == sorted(methods)


@pytest.mark.slow
def test_evals_plot():
    pytest.importorskip("matplotlib")
    output("eval", "--no-run", "--results", "texts/results.jsonl", "--plot", "r.svg")
    assert "<svg" in Path("r.svg").read_text("utf-8")


def test_grammar():
    assert re.search(r"^root\s*::=", output("grammar", "tutorial"), re.MULTILINE)
    lark = output("grammar", "tutorial", "--format", "lark", "--ascii", "--state")
    assert re.search(r"^start\s*:", lark, re.MULTILINE) and "state" in lark
    assert output("grammar", "tutorial", "--style", "dotted") != output("grammar", "tutorial")


def test_tokens():
    pytest.importorskip("tokenizers")
    table = output("tokens", "python/house.implant", "--llm", write_tokenizer(Path("model")))
    assert re.search(r"⟦\W+3\W+2", table)  # a token for each byte of the glyph and of [[


def test_transcripts():
    output("transcripts", "tutorial", "-n", 2, "--seed", 1, "-o", "chats.jsonl")
    lines = Path("chats.jsonl").read_text("utf-8").splitlines()
    assert [len(json.loads(line)["messages"]) for line in lines] == [2, 2]


def graph_at(path):
    return pytest.importorskip("onnxruntime").InferenceSession(path)


@pytest.mark.parametrize("form", ["network", "table"])
def test_export_as_a_network(form):
    pytest.importorskip("onnx")
    output("export", "python/from_dd.implant", "-o", "net.onnx", "--form", form, "--covered")
    x = np.array([[0, 0, 1], [0, 0, 0]], np.float32)
    y, covered = graph_at("net.onnx").run(["y", "covered"], {"x": x})
    assert (y.tolist(), covered.tolist()) == ([[1, 1], [0, 0]], [[1], [0]])


def test_export_as_a_rom():
    pytest.importorskip("amaranth")
    output("export", "logic/vote.implant", "-o", "vote.v", "--lanes", 2, "--covered")
    ports = re.search(r"module olddog_vote\s*\((.*?)\)", Path("vote.v").read_text(), re.DOTALL)[1]
    wanted = {f"{side}_{name}" for side in "io" for name in ("payload", "valid", "ready")}
    assert set(re.findall(r"\w+", ports)) >= {"clk", "rst", *wanted}


def test_graft():
    pytest.importorskip("onnx")
    write_model(Path("model"), "logits", 257)
    output("graft", "model", *TUTORIAL, "-o", "grafted/out.onnx", "--ascii", "--microcode")
    graph = graph_at("grafted/out.onnx")
    [size] = [port.shape[1] for port in graph.get_inputs() if port.name == "socket_state"]
    ids = np.array([list(b"[[Parlor]] -#")])
    given = {"input_ids": ids, "socket_mask": np.ones_like(ids)}
    given |= {"socket_state": np.zeros((1, size), np.int64), "socket_live": np.zeros((0, 2), "u4")}
    ports = [f"socket_{name}" for name in ("next_state", "tokens", "trigger", "overwrite")]
    logits, state, tokens, trigger, overwrite = graph.run(["logits", *ports], given)
    assert (state.shape, tokens.tolist()) == ((1, size), ids.tolist())
    assert (trigger[0, -1], overwrite[0, -1], logits[0, -1].argmax()) == (True, True, ord(" "))


def test_graft_of_the_cell_alone():
    pytest.importorskip("onnx")
    flags = ["--cell", "--tokenizer", write_tokenizer(Path("model")), "--limit", 100]
    output("graft", *flags, *TUTORIAL, "-o", "cell.onnx")
    cell = graph_at("cell.onnx")
    assert {port.name for port in cell.get_inputs()} == {"token", "state", "live"}
    outputs = {"next_state", "trigger", "overwrite", "forced_token", "accepted_token"}
    assert {port.name for port in cell.get_outputs()} >= outputs


@pytest.mark.slow
def test_selftest_of_the_onnx_device():
    pytest.importorskip("onnxruntime")
    assert command("selftest", "--device", "onnx", "--count", 1, "--seed", 1).status == 0


def test_a_dry_run_of_flash():
    """The build is made up, from the keys that docs/boards.md gives for its report."""
    files = {"olddog.bin": b"bitstream", "boot.bin": b"memory"}
    report = {"board": "icebreaker", "bitstream": "olddog.bin"}
    report["flash_offsets"] = {"boot.bin": 0x20000}
    report["sha256"] = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    Path("build").mkdir()
    for name, data in {**files, "report.json": json.dumps(report).encode()}.items():
        Path("build", name).write_bytes(data)
    steps = output("flash", "--dry-run", "--loader-option=--unprotect-flash").splitlines()
    assert [Path(shlex.split(step)[-1]).name for step in steps] == ["boot.bin", "olddog.bin"]
    assert all("--unprotect-flash" in step for step in steps)
