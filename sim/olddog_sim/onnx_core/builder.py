"""Writes ONNX nodes by running Python over symbolic values.

A number is an int64 tensor of shape [1]. Each node means the same in every opset of `OPSETS`, so
what is traced can join another exporter's graph.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from .runtime import onnxruntime

OPSETS = range(13, 29)
# Starts the name of every node and value made here.
PREFIX = "olddog/"

Operand: TypeAlias = "Value | int | float | Sequence[int] | NDArray[Any]"
_Carried = TypeVar("_Carried", bound=tuple["Value", ...])


def _binary(operator: str) -> Callable[["Value", Operand], "Value"]:
    return lambda left, right: op(operator, left, right)


class Value:
    """A tensor in the graph. `&`, `|` and `~` are logical, and `//` is for what is not negative."""

    def __init__(self, name: str) -> None:
        self.name = name

    __add__, __sub__, __mul__ = _binary("Add"), _binary("Sub"), _binary("Mul")
    __floordiv__, __mod__, __matmul__ = _binary("Div"), _binary("Mod"), _binary("MatMul")
    __lt__, __gt__, equals = _binary("Less"), _binary("Greater"), _binary("Equal")
    __and__, __or__ = _binary("And"), _binary("Or")

    def __invert__(self) -> "Value":
        return op("Not", self)

    def __getitem__(self, index: "Operand | slice") -> "Value":
        """Along the first axis. An int keeps that axis."""
        if not isinstance(index, slice):
            return op("Gather", self, index)
        start = 0 if index.start is None else index.start
        return op("Slice", self, start, 2**62 if index.stop is None else index.stop)

    def __bool__(self) -> bool:
        raise TypeError("a traced value is not known yet; use `where` or `branch`")

    def cast(self, kind: int = TensorProto.INT64) -> "Value":
        return op("Cast", self, to=kind)

    def reshape(self, *shape: int) -> "Value":
        return op("Reshape", self, shape)

    def size(self) -> "Value":
        """The length of a vector."""
        return op("Shape", self)

    def put(self, indices: Operand, values: Operand) -> "Value":
        """A copy of a vector with some elements replaced."""
        return op("ScatterElements", self, indices, values)


class _Scope:
    def __init__(self, graph: onnx.GraphProto, numbers: Iterator[int]) -> None:
        self.graph = graph
        self.numbers = numbers
        self.constants: dict[object, Value] = {}

    def name(self, kind: str) -> str:
        return f"{PREFIX}{kind}.{next(self.numbers)}"


_scope: ContextVar[_Scope] = ContextVar("scope")


@contextmanager
def tracing(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """Nodes are appended to this graph until the block ends."""
    outer = _scope.get(None)
    token = _scope.set(_Scope(graph, outer.numbers if outer else count()))
    try:
        yield graph
    finally:
        _scope.reset(token)


def constant(operand: Operand) -> Value:
    if isinstance(operand, Value):
        return operand
    if isinstance(operand, np.ndarray):
        array = operand
    else:
        kind = np.float32 if isinstance(operand, float) else np.int64
        array = np.array(operand, np.bool_ if isinstance(operand, bool) else kind, ndmin=1)
    scope, key = _scope.get(), (array.dtype, array.shape, array.tobytes())
    if key not in scope.constants:
        scope.constants[key] = Value(scope.name("constant"))
        scope.graph.initializer.append(numpy_helper.from_array(array, scope.constants[key].name))
    return scope.constants[key]


def ops(operator: str, results: int, *inputs: Operand, **attributes: Any) -> list[Value]:
    scope = _scope.get()
    names = [scope.name(operator) for _ in range(results)]
    operands = [constant(each).name for each in inputs]
    scope.graph.node.append(helper.make_node(operator, operands, names, names[0], **attributes))
    return [Value(name) for name in names]


def op(operator: str, *inputs: Operand, **attributes: Any) -> Value:
    return ops(operator, 1, *inputs, **attributes)[0]


def where(condition: Value, then: Operand, otherwise: Operand) -> Value:
    return op("Where", condition, then, otherwise)


def concat(*parts: Operand) -> Value:
    return op("Concat", *parts, axis=0)


def split(vector: Value, sizes: Sequence[int]) -> list[Value]:
    return ops("Split", len(sizes), vector, sizes)


def declare_input(name: str, kind: int, *shape: int | str) -> Value:
    _scope.get().graph.input.append(helper.make_tensor_value_info(name, kind, shape))
    return Value(name)


def assign(name: str, value: Value) -> None:
    node = helper.make_node("Identity", [value.name], [name], _scope.get().name("Identity"))
    _scope.get().graph.node.append(node)


def declare_output(name: str, value: Value, kind: int, *shape: int | str) -> None:
    assign(name, value)
    _scope.get().graph.output.append(helper.make_tensor_value_info(name, kind, shape))


@contextmanager
def _subgraph() -> Iterator[onnx.GraphProto]:
    with tracing(onnx.GraphProto(name=_scope.get().name("graph"))) as graph:
        yield graph


def _give(results: Sequence[Operand]) -> None:
    """Each output of a subgraph must come from a node of its own."""
    graph = _scope.get().graph
    unused = {name for node in graph.node for name in node.output}
    for result in map(constant, results):
        graph.output.add(name=(result if result.name in unused else op("Identity", result)).name)
        unused.discard(result.name)


def branch(
    condition: Value,
    then: Callable[[], Sequence[Operand]],
    otherwise: Callable[[], Sequence[Operand]],
) -> list[Value]:
    """Only the chosen side runs."""
    sides = {}
    for side, results in (("then_branch", then), ("else_branch", otherwise)):
        with _subgraph() as sides[side]:
            _give(results())
    return ops("If", len(sides["then_branch"].output), condition, **sides)


def loop(
    body: Callable[[Value, _Carried], tuple[Operand, _Carried]],
    start: _Carried,
    most: Operand = 2**62,
    first: Operand = True,
) -> _Carried:
    """`body` takes the turn's number and a named tuple. It gives whether to go on, and the next
    tuple. With `first` false, or `most` 0, it never runs."""
    pack: Callable[..., _Carried] = type(start)
    with _subgraph() as graph:
        scope = _scope.get()
        turn = declare_input(scope.name("turn"), TensorProto.INT64, 1)
        declare_input(scope.name("going"), TensorProto.BOOL, 1)
        carried = [Value(graph.input.add(name=scope.name("carried")).name) for _ in start]
        going, results = body(turn, pack(*carried))
        _give([going, *results])
    return pack(*ops("Loop", len(start), most, first, *start, body=graph))


def as_model(graph: onnx.GraphProto, opset: int = OPSETS[0]) -> onnx.ModelProto:
    opsets = [helper.make_opsetid("", opset)]
    version = helper.find_min_ir_version_for(opsets)
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=version, producer_name="olddog"
    )


def open_session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    """On one thread, since the tensors are too small to share out."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
