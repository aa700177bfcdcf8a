"""The compiler: source to BDDs, in the best variable order, to a diagram, to an implant."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from oxidd.util import DDMemoryError

from ..bdd import DEFAULT_NODE_LIMIT
from ..bdd.space import Space
from ..diagram.diagram import Diagram
from ..errors import OlddogError
from ..implant import Implant
from ..schema.declarations import Declarations
from ..schema.fields import check_names
from ..support.messages import shown_number
from .ordering import best_diagram, in_some_order
from .query_sizes import size_warnings
from .source import Source

MAX_NODE_LIMIT = 1 << 30
# A smaller limit still binds the diagram, but the build keeps this much room for its dead nodes.
_LEAST_ROOM = 1_000_000

_Result = TypeVar("_Result")

_log = logging.getLogger("olddog.compile")


def compile_source(
    source: Source,
    *,
    name: str | None = None,
    node_limit: int = DEFAULT_NODE_LIMIT,
    declarations: Declarations | None = None,
) -> Implant:
    """`name` and `declarations` take the place of the source's own."""
    check_node_limit(node_limit)
    started = time.monotonic()
    name = source.name if name is None else name
    check_names([name], "the implant's name")
    schema = source.schema
    declarations = source.declarations if declarations is None else declarations
    _log.info("compiling %s: %d bits to %d", name, schema.input_bits, schema.output_bits)
    diagram = _build(source, node_limit)
    for warning in *source.warnings(), *size_warnings(name, schema, declarations):
        _log.warning("warning: %s", warning)
    elapsed = time.monotonic() - started
    _log.info("compiled %s to %s nodes in %.1f s", name, f"{diagram.nodes:,}", elapsed)
    return Implant(name, source.description, schema, diagram, source.provenance, declarations)


def check_node_limit(node_limit: int) -> None:
    if not isinstance(node_limit, int) or not 1 <= node_limit <= MAX_NODE_LIMIT:
        given = shown_number(node_limit) if isinstance(node_limit, int) else repr(node_limit)
        raise OlddogError(f"the node limit must be 1 to {MAX_NODE_LIMIT:,}, not {given}")


def within_limit(source: Source, node_limit: int, job: Callable[[Space], _Result]) -> _Result:
    """What `job` makes of the source in a space of some order, or a refusal like the compiler's."""
    with suppress(DDMemoryError):
        return in_some_order(source, source.orders(), node_limit, job)
    raise _too_large(source, node_limit)


def _too_large(source: Source, node_limit: int) -> OlddogError:
    advice = source.size_advice() or (
        "use fewer input bits, split it into several implants, "
        "leave products to the socket's `multiply`"
    )
    return OlddogError(
        f"{source.name} passes the limit of {node_limit:,} nodes: {advice}, "
        "or raise --node-limit (node_limit= in Python)"
    )


def _build(source: Source, node_limit: int) -> Diagram:
    with suppress(DDMemoryError):
        diagram = best_diagram(source, max(node_limit, _LEAST_ROOM))
        if diagram.nodes <= node_limit:
            return diagram
    raise _too_large(source, node_limit)
