"""Compiled routines do on the interpreter what the same text does as Python."""

import random
import runpy

import pytest

from olddog_hw.compiler.ir import CompileError
from olddog_hw.compiler.link import Executable
from tests.support.oracles.interpreter import Interpreter
from tests.support.oracles.random_routines import (
    COMMON,
    DATA,
    DATA_BYTES,
    IMPORTS,
    LAST_SYMBOL,
    RandomModule,
    run_as_python,
)


def compile_text(text, path):
    path.write_text(IMPORTS + text)
    module = runpy.run_path(str(path))
    return Executable(module["boot"], module["stop"], module["stop"])


@pytest.mark.parametrize("modules", [25, pytest.param(300, marks=pytest.mark.slow)])
def test_random_routines(tmp_path, modules):
    for seed in range(modules):
        rng = random.Random(seed)
        text = RandomModule(rng).text
        code = compile_text(text, tmp_path / f"routines{seed}.py").content
        for _ in range(3):
            symbols, data = rng.randbytes(10), rng.randbytes(DATA_BYTES)
            interpreter = Interpreter(code.ljust(DATA, b"\0") + data, symbols)
            assert interpreter.run(LAST_SYMBOL, most_steps=1_000_000)
            found = interpreter.sent, interpreter.memory[DATA:]
            assert found == run_as_python(text, symbols, data), text


@pytest.mark.parametrize(
    "line, cause",
    [
        ("send(receive() // 3)", "outside the subset"),
        ("send(receive() * receive())", "outside the subset"),
        ("boot()", "calls itself"),
        ("report(1, 2)", "wrong number of arguments"),
        ("report(value=1)", "by position"),
        ("Kept.z = 1", "no such register"),
    ],
)
def test_what_is_outside_the_subset_is_refused(tmp_path, line, cause):
    with pytest.raises(CompileError, match=cause):
        compile_text(f"{COMMON}\ndef boot():\n    {line}\n", tmp_path / "routines.py")
