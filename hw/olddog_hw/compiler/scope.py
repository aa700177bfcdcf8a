"""What the names in a routine's text stand for."""

import ast
import builtins
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from types import FunctionType, ModuleType
from typing import NoReturn

from .intrinsics import Late, Memory, State
from .ir import CompileError, Global, Label, Operand, Register


@cache
def syntax_of(function: Callable[..., object]) -> ast.FunctionDef:
    definition = ast.parse(inspect.getsource(function)).body[0]
    assert isinstance(definition, ast.FunctionDef)
    return definition


def parameters_of(function: Callable[..., object]) -> list[str]:
    return [argument.arg for argument in syntax_of(function).args.args]


def never_returns(function: object) -> bool:
    return getattr(function, "__annotations__", {}).get("return") is NoReturn


@cache
def assigned_in(function: Callable[..., object]) -> list[str]:
    names = (node for node in ast.walk(syntax_of(function)) if isinstance(node, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store)))


@dataclass
class Scope:
    """One routine's text, where it stands or where it is inlined."""

    function: Callable[..., object]
    variables: dict[str, Operand]
    result: Register
    end: Label = field(default_factory=Label)
    # Where `continue` and `break` go, innermost last.
    loops: list[tuple[Label, Label]] = field(default_factory=list)

    def refuse(self, node: ast.AST, cause: str) -> CompileError:
        return CompileError(f"{self.function.__name__}: {cause}: {ast.unparse(node)}")

    def outer(self, node: ast.expr) -> object:
        """What a name of the module stands for. None for anything else."""
        if isinstance(node, ast.Attribute) and isinstance(
            module := self.outer(node.value), ModuleType
        ):
            return getattr(module, node.attr)
        if not isinstance(node, ast.Name) or node.id in self.variables:
            return None
        return self.function.__globals__.get(node.id, getattr(builtins, node.id, None))

    def leaves(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.Expr(ast.Call(name)):
                return never_returns(self.outer(name))
        return isinstance(statement, ast.Return | ast.Break)

    def named(self, node: ast.expr) -> Operand | None:
        """The register or constant that needs no code, if the expression is one."""
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id]
        if isinstance(late := self.outer(node), Late):
            return late
        if isinstance(node, ast.Attribute) and _is_state(state := self.outer(node.value)):
            assert isinstance(state, type)
            if node.attr not in state.__annotations__:
                raise self.refuse(node, "no such register")
            return Global(state, node.attr)
        if not self.is_constant(node):
            return None
        value = self.evaluate(node)
        if not isinstance(value, int | str):
            raise self.refuse(node, "not a word or a text")
        return int(value) & 0xFFFFFFFF if isinstance(value, int) else str(value)

    def is_constant(self, node: ast.expr) -> bool:
        outers = map(self.outer, _names_in(node))
        return not any(
            outer is None
            or isinstance(outer, Memory | Late | FunctionType | ModuleType)
            or _is_state(outer)
            for outer in outers
        )

    def evaluate(self, node: ast.expr) -> object:
        return eval(ast.unparse(node), self.function.__globals__)


@cache
def _names_in(node: ast.AST) -> list[ast.Name]:
    if isinstance(node, ast.Name):
        return [node]
    return [name for child in ast.iter_child_nodes(node) for name in _names_in(child)]


def _is_state(thing: object) -> bool:
    return isinstance(thing, type) and issubclass(thing, State)
