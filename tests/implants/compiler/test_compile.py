import logging
import random

import pytest

import olddog
from olddog.symbolic import Field, Formula
from olddog_implants.bdd.space import Function, Space
from olddog_implants.compiler.source import Source
from olddog_implants.loading import open_source
from olddog_implants.schema.fields import Schema


def multiplier(bits):
    inputs, outputs = [Field("a", bits), Field("b", bits)], [Field("product", 2 * bits)]
    return Formula(lambda a, b: {"product": a * b}, inputs, outputs, name="times")


class Wasteful(Source):
    """Makes some 100,000 dead nodes on the way to a function of one."""

    name, description = "wasteful", ""
    schema = Schema([Field("x", 32)], [Field("y", 1)])

    def __init__(self, *, tidy):
        self.provenance, self._tidy = {}, tidy

    def build(self, space):
        rng = random.Random(0)
        for _ in range(1000):
            litter = space.false
            for _ in range(9):
                litter ^= rng.choice(space.bits) & rng.choice(space.bits)
            if self._tidy:
                space.collect_garbage()
        return Function(space, [space.bits[0]], space.true)

    def warnings(self):
        return ["it litters"]


def test_garbage_is_no_blow_up():
    assert olddog.compile(Wasteful(tidy=False), node_limit=10).diagram.nodes == 1
    assert Wasteful(tidy=True).build(Space(range(32), 10_000)).covered.valid()


def test_a_blow_up_is_refused_in_one_line_with_advice():
    with pytest.raises(olddog.OlddogError, match=r"^times .* 100 nodes.*--node-limit.*$"):
        olddog.compile(multiplier(5), node_limit=100)
    assert olddog.compile(multiplier(5)).ask(a=31, b=30) == {"product": 930}


@pytest.mark.parametrize("limit", [0, -1, 2**40, 1.5, "9"])
def test_an_absurd_limit_is_refused(limit):
    with pytest.raises(olddog.OlddogError, match="the node limit must be"):
        olddog.compile(multiplier(2), node_limit=limit)


def test_progress_and_warnings_are_logged(caplog):
    with caplog.at_level(logging.INFO, "olddog"):
        implant = olddog.compile(Wasteful(tidy=True), name="neat")
    assert implant.name == "neat"
    assert "compiling neat" in caplog.text and "it litters" in caplog.text


def test_a_file_wins_over_a_bundled_name_and_is_known_by_its_content(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    olddog.compile(multiplier(2)).save("tutorial")
    assert olddog.Implant.load("tutorial").name == "times"


def test_a_folder_does_not_hide_a_bundled_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tutorial").mkdir()
    assert olddog.Implant.load("tutorial").name == "tutorial"


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("zebez", {}, r"neither a file nor a bundled implant \(shipping, tutorial, zebes"),
        ("./zebes", {}, "neither a file nor"),
        ("gone.csv", {}, r"cannot read gone\.csv"),
        ("gone.toml", {}, r"cannot read gone\.toml"),
        (".", {}, "is a folder"),
        ("rules.csv", {}, "--outputs"),
        ("done.implant", {}, "is a compiled implant"),
        ("tutorial", {"outputs": ["next"]}, "only to a table with no manifest"),
    ],
)
def test_what_is_no_source_is_refused(name, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.csv").write_text("a,b\n1,2\n")
    with pytest.raises(olddog.OlddogError, match=cause):
        open_source(name, **options)
