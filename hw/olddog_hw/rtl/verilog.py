"""A component as Verilog, with plain port names such as `i_valid` and `memory_rows_data`."""

from amaranth import Const, Value
from amaranth.back import verilog
from amaranth.lib import wiring

from olddog_implants.errors import OlddogError
from olddog_implants.support.cache import cache_for_tools


def to_verilog(component: wiring.Component, name: str) -> str:
    ports = {
        "_".join(map(str, path)): (Value.cast(value), None)
        for path, _, value in component.signature.flatten(component)
        if not isinstance(value, Const)  # the `ready` of a stream that is always ready
    }
    try:
        with cache_for_tools():
            # Source locations would put the paths of this installation into the text.
            text: str = verilog.convert(component, name=name, ports=ports, emit_src=False)
    except verilog.YosysError as error:
        *_, cause = ["it gave no reason", *str(error).strip().splitlines()]
        raise OlddogError(f"Yosys, which writes the Verilog, failed: {cause.strip()}") from error
    return text
