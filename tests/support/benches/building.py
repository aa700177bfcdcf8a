"""Simulators for cocotb, each built once for each content of its sources.

cocotb's own build compiles Verilator's runtime again for every design, which costs far more than
the design does. Here the runtime and its headers are compiled once.
"""

import hashlib
import inspect
import re
import tempfile
from functools import cache
from pathlib import Path

import cocotb
from amaranth import Signal, Value
from amaranth.back import rtlil
from cocotb_tools import config
from filelock import FileLock

from olddog_hw.rtl.verilog import to_verilog
from olddog_implants.support.cache import cache_folder
from olddog_sim.verilator.tools import find_compiler, find_verilator, output_of

TOP = "bench"
RUNTIME = ["verilated", "verilated_cov", "verilated_dpi", "verilated_threads", "verilated_vpi"]
HEADERS = ["verilated", "verilated_cov", "verilated_dpi", "verilated_syms", "verilated_vpi"]

# Only the top's signals are open to the bench, which leaves Verilator free to optimise the rest.
# The harness's own lines are no part of the design's coverage.
CONTROL = f"""`verilator_config
public_flat_rw -module "{TOP}" -var "*"
coverage_off -file "*.sv"
"""


def cached(name, sources, fill):
    """The cache's folder for these sources, which `fill` fills if it is not there yet."""
    key = repr((sources, Path(__file__).read_bytes(), _tools()))
    folder = cache_folder("benches") / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch) / "draft"
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    return folder


def verilog_of(make, name):
    """Amaranth's netlist is quick to make, and stands for the Verilog, which is not."""

    def fill(folder):
        (folder / "design.v").write_text(to_verilog(make(), name))

    design = make()
    members = (Value.cast(value) for *_, value in design.signature.flatten(design))
    ports = [member for member in members if isinstance(member, Signal)]
    netlist = rtlil.convert(design, name=name, ports=ports, emit_src=False)
    sources = netlist, repr(design.signature), inspect.getsource(to_verilog)
    return (cached("verilog", sources, fill) / "design.v").read_text()


def simulator(make, harness=()):
    """A folder with the program `TOP`. The top is the component that `make` gives, unless
    `harness` names SystemVerilog files, which then find that component as the module `dut`."""
    sources = {"public.vlt": CONTROL, "design.v": verilog_of(make, "dut" if harness else TOP)}
    sources |= {name: Path(__file__).with_name(name).read_text() for name in harness}
    return cached("simulator", sources, lambda folder: _build(folder, sources))


@cache
def _tools():
    verilator, compiler = find_verilator(), find_compiler()
    version = output_of([*compiler, "--version"])
    return verilator, verilator.root, compiler, version, cocotb.__version__, config.libs_dir


def _compile(folder, *arguments):
    _, root, compiler, *_ = _tools()
    flags = ["-std=c++17", "-O1", "-w", "-pthread", "-DVM_COVERAGE=1", "-DVM_VPI=1"]
    includes = [f"-I{root / 'include'}", f"-I{root / 'include' / 'vltstd'}"]
    output_of([*compiler, *flags, *includes, *map(str, arguments)], folder)


def _including(names):
    return "".join(f'#include "{name}"\n' for name in names)


def _build_runtime(folder):
    (folder / "headers.h").write_text(_including(f"{name}.h" for name in HEADERS))
    (folder / "runtime.cpp").write_text(_including(f"{name}.cpp" for name in RUNTIME))
    _compile(folder, "-x", "c++-header", "headers.h", "-o", "headers.h.gch")
    _compile(folder, "-c", "runtime.cpp", "-o", "runtime.o")


def _with_memories_in_files(verilog, folder):
    """As an assignment for each word, a board's RAM would take the C++ compiler minutes."""

    def read_instead(block):
        file = f"memory{block.start()}.hex"
        (folder / file).write_text("\n".join(re.findall(r"'h(\w+);", block[0])))
        return f'initial $readmemh("{file}", {block[1]});'

    return re.sub(r"initial begin(?:\s+(\w+)\[\d+\] = \d+'h\w+;)+\s+end", read_instead, verilog)


def _build(folder, sources):
    runtime = cached("runtime", (), _build_runtime)
    for name, text in sources.items():
        (folder / name).write_text(_with_memories_in_files(text, folder))
    with tempfile.TemporaryDirectory() as made:
        options = ["--cc", "--vpi", "--assert", "--coverage-line", "-O3", "-Wno-lint", "-Wno-fatal"]
        options += ["--timescale", "1ns/1ps", "--prefix", "Vtop", "--top-module", TOP]
        output_of([str(_tools()[0].program), *options, "--Mdir", made, *sources], folder)

        main = config.share_dir / "lib" / "verilator" / "verilator.cpp"
        unit = Path(made) / "all.cpp"
        unit.write_text(_including([*sorted(Path(made).glob("*.cpp")), main]))
        cocotb_library = [f"-L{config.libs_dir}", f"-Wl,-rpath,{config.libs_dir}"]
        inputs = ["-include", runtime / "headers.h", f"-I{made}", unit, runtime / "runtime.o"]
        _compile(folder, *inputs, *cocotb_library, "-lcocotbvpi_verilator", "-o", TOP)
