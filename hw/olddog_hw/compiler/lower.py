"""One routine's Python, as lines of native code."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType

from ..isa import Op
from ..language.parts import Part
from . import intrinsics
from .copies import drop_copies
from .ir import (
    OPPOSITE,
    RESULTS,
    SINK,
    ZERO,
    Global,
    Label,
    Line,
    Local,
    Operand,
    Register,
    Routine,
    jump,
    tidy,
)
from .scope import Scope, assigned_in, never_returns, parameters_of, syntax_of

RESTART = Label()

_BINARY = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUBTRACT,
    ast.BitAnd: Op.AND,
    ast.BitOr: Op.OR,
    ast.BitXor: Op.XOR,
    ast.LShift: Op.SHIFT_LEFT,
    ast.RShift: Op.SHIFT_RIGHT,
}
_COMPARISONS = {
    ast.Eq: Op.IF_EQUAL,
    ast.NotEq: Op.IF_NOT_EQUAL,
    ast.Lt: Op.IF_LESS,
    ast.GtE: Op.IF_NOT_LESS,
}
_INTRINSICS: dict[object, Op] = {
    intrinsics.receive: Op.RECEIVE,
    intrinsics.scan: Op.SCAN,
    intrinsics.send: Op.SEND,
    intrinsics.walk: Op.WALK,
    intrinsics.step: Op.STEP,
    intrinsics.trail: Op.TRAIL,
    intrinsics.fuel: Op.FUEL,
    intrinsics.address_of: Op.OR,
}
_LOADS: dict[object, Op] = {intrinsics.byte: Op.LOAD_BYTE, intrinsics.word: Op.LOAD_WORD}
_STORES: dict[object, Op] = {intrinsics.byte: Op.STORE_BYTE, intrinsics.word: Op.STORE_WORD}


class Translator:
    """`routine_of` gives the routine of a function that this one calls."""

    def __init__(
        self, routine: Routine, routine_of: Callable[[FunctionType], Routine], without: Part | None
    ) -> None:
        self._routine = routine
        self._without = without
        self._routine_of = routine_of
        self._code: list[Line | Label] = [routine.entry]
        self._rare_code: list[Line | Label] = []
        self._slots = 0

    def translate(self) -> None:
        way_back = self._slot()
        parameters = {name: self._slot() for name in parameters_of(self._routine.function)}
        self._body(self._routine.function, dict(parameters), RESULTS[0])
        self._routine.code = tidy([*self._code, jump(way_back), *self._rare_code])
        self._routine.code = tidy(drop_copies(self._routine))

    def _slot(self) -> Local:
        self._slots += 1
        self._routine.slots = max(self._routine.slots, self._slots)
        return Local(self._routine, self._slots - 1)

    @contextmanager
    def _temporaries(self) -> Iterator[None]:
        before = self._slots
        yield
        self._slots = before

    def _body(
        self, function: Callable[..., object], given: dict[str, Operand], result: Register
    ) -> None:
        variables = {name: self._slot() for name in assigned_in(function) if name not in given}
        scope = Scope(function, {**variables, **given}, result)
        self._block(scope, syntax_of(function).body)
        self._code.append(scope.end)

    # Statements

    def _block(self, scope: Scope, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            with self._temporaries():
                self._statement(scope, statement)

    def _statement(self, scope: Scope, statement: ast.stmt) -> None:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant(str())) | ast.AnnAssign(value=None):
                pass
            case ast.Expr(ast.Call() as call):
                self._call(scope, call, SINK)
            case ast.Assign([ast.Tuple([first, second])], ast.Call() as call):
                self._call(scope, call, RESULTS[0])
                self._move(self._target(scope, first), RESULTS[0])
                self._move(self._target(scope, second), RESULTS[1])
            case ast.Assign([ast.Subscript(memory, address)], value) if (
                scope.outer(memory) in _STORES
            ):
                stored = self._register(self._value(scope, value))
                op = _STORES[scope.outer(memory)]
                self._code.append(Line(op, a=stored, b=self._value(scope, address)))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._compute(scope, value, self._target(scope, target))
            case ast.AugAssign(target, operator, value):
                self._compute(
                    scope, ast.BinOp(target, operator, value), self._target(scope, target)
                )
            case ast.Return(value):
                self._return(scope, value)
            case ast.Continue() | ast.Break():
                self._code.append(jump(scope.loops[-1][isinstance(statement, ast.Break)]))
            case ast.If(ast.Call(name, [test]), body, otherwise) if (
                scope.outer(name) is intrinsics.rarely
            ):
                self._rare_if(scope, test, body, otherwise)
            case ast.If(test, body, []) if scope.leaves(body[-1]):
                self._rare_if(scope, test, body, [])
            case ast.If(test, body, otherwise):
                skip, end = Label(), Label()
                self._branch(scope, test, False, skip)
                self._block(scope, body)
                self._code += [jump(end), skip]
                self._block(scope, otherwise)
                self._code.append(end)
            case ast.While(test, body, []):
                self._loop(scope, test, body, [])
            case ast.For(
                ast.Name() as name, ast.Call(ast.Name("range"), [start, stop, *by]), body, []
            ):
                # Unlike Python, this reads `stop` afresh on each turn.
                self._compute(scope, start, self._target(scope, name))
                advance = ast.AugAssign(name, ast.Add(), by[0] if by else ast.Constant(1))
                self._loop(scope, ast.Compare(name, [ast.Lt()], [stop]), body, [advance])
            case _:
                raise scope.refuse(statement, "outside the subset")

    def _rare_if(
        self, scope: Scope, test: ast.expr, body: list[ast.stmt], otherwise: list[ast.stmt]
    ) -> None:
        aside, end = Label(), Label()
        self._branch(scope, test, True, aside)
        usual_code, self._code = self._code, [aside]
        self._block(scope, body)
        self._rare_code += [*self._code, jump(end)]
        self._code = usual_code
        self._block(scope, otherwise)
        self._code.append(end)

    def _return(self, scope: Scope, value: ast.expr | None) -> None:
        if isinstance(value, ast.Tuple):
            parts = [self._value(scope, part) for part in value.elts]
            for register, part in zip(RESULTS, parts, strict=True):
                self._move(register, part)
        elif value is not None:
            self._compute(scope, value, scope.result)
        self._code.append(jump(scope.end))

    def _loop(
        self, scope: Scope, test: ast.expr, body: list[ast.stmt], advance: list[ast.stmt]
    ) -> None:
        # The test stands at both ends, so that a turn takes one branch.
        top, again, end = Label(), Label(), Label()
        self._branch(scope, test, False, end)
        self._code.append(top)
        scope.loops.append((again, end))
        self._block(scope, body)
        scope.loops.pop()
        self._code.append(again)
        self._block(scope, advance)
        self._branch(scope, test, True, top)
        self._code.append(end)

    def _target(self, scope: Scope, node: ast.expr) -> Register:
        target = scope.named(node)
        if not isinstance(target, Register):
            raise scope.refuse(node, "cannot be assigned")
        return target

    # Conditions

    def _branch(self, scope: Scope, test: ast.expr, when: bool, target: Label) -> None:
        """Go to `target` if the test's truth is `when`."""
        match test:
            case ast.Constant(value):
                self._code += [jump(target)] if bool(value) == when else []
            case ast.Call(name, [part]) if scope.outer(name) is intrinsics.built_with:
                is_there = scope.evaluate(part) != self._without
                self._branch(scope, ast.Constant(is_there), when, target)
            case ast.UnaryOp(ast.Not(), inner):
                self._branch(scope, inner, not when, target)
            case ast.BoolOp(operator, [*early, last]):
                decisive, end = isinstance(operator, ast.Or), Label()
                for part in early:
                    self._branch(scope, part, decisive, target if decisive == when else end)
                self._branch(scope, last, when, target)
                self._code.append(end)
            case ast.Compare(low, [first, second], [middle, high]):
                pair = [ast.Compare(low, [first], [middle]), ast.Compare(middle, [second], [high])]
                self._branch(scope, ast.BoolOp(ast.And(), list(pair)), when, target)
            case ast.Compare(left, [ast.In() | ast.NotIn() as operator], [ast.Tuple(members)]):
                tests = [ast.Compare(left, [ast.Eq()], [member]) for member in members]
                inside = when == isinstance(operator, ast.In)
                self._branch(scope, ast.BoolOp(ast.Or(), list(tests)), inside, target)
            case ast.Compare(left, [operator], [right]):
                self._compare(
                    self._value(scope, left), operator, self._value(scope, right), when, target
                )
            case _:
                self._compare(self._value(scope, test), ast.NotEq(), 0, when, target)

    def _compare(
        self, a: Operand, operator: ast.cmpop, b: Operand, when: bool, target: Label
    ) -> None:
        if isinstance(operator, ast.Gt | ast.LtE):
            greater = isinstance(operator, ast.Gt)
            if type(b) is int and b < 0xFFFFFFFF:
                b, operator = b + 1, ast.GtE() if greater else ast.Lt()
            else:
                a, b, operator = b, a, ast.Lt() if greater else ast.GtE()
        op = _COMPARISONS[type(operator)]
        self._code.append(Line(op if when else OPPOSITE[op], target, self._register(a), b))

    # Values

    def _value(self, scope: Scope, node: ast.expr) -> Operand:
        operand = scope.named(node)
        if operand is None:
            operand = self._slot()
            self._compute(scope, node, operand)
        return operand

    def _register(self, operand: Operand) -> Register:
        if isinstance(operand, Register):
            return operand
        if type(operand) is int and operand == 0:
            return ZERO
        register = self._slot()
        self._move(register, operand)
        return register

    def _move(self, into: Register, operand: Operand) -> None:
        if into != operand:
            self._code.append(Line(Op.OR, into, b=operand))

    def _operate(self, op: Op, into: Register, a: Operand, b: Operand) -> None:
        commutes = op in (Op.ADD, Op.AND, Op.OR, Op.XOR, *_LOADS.values())
        if commutes and not isinstance(a, Register):
            a, b = b, a
        self._code.append(Line(op, into, self._register(a), b))

    def _compute(self, scope: Scope, node: ast.expr, into: Register) -> None:
        """Only the last line writes `into`, so the expression may read it."""
        if (operand := scope.named(node)) is not None:
            return self._move(into, operand)
        match node:
            case ast.BinOp(left, ast.Mult(), right) if type(factor := scope.named(right)) is int:
                self._multiply(into, self._value(scope, left), factor)
            case ast.BinOp(left, operator, right) if type(operator) in _BINARY:
                a, b = self._value(scope, left), self._value(scope, right)
                self._operate(_BINARY[type(operator)], into, a, b)
            case ast.UnaryOp(ast.Invert(), inner):
                self._operate(Op.XOR, into, self._value(scope, inner), 0xFFFFFFFF)
            case ast.Subscript(memory, address) if scope.outer(memory) in _LOADS:
                terms: list[Operand] = []
                if isinstance(address, ast.BinOp) and isinstance(address.op, ast.Add):
                    terms = [self._value(scope, address.left), self._value(scope, address.right)]
                a, b = terms or (ZERO, self._value(scope, address))
                self._operate(_LOADS[scope.outer(memory)], into, a, b)
            case ast.Call():
                self._call(scope, node, into)
            case ast.IfExp(test, chosen, otherwise):
                skip, end = Label(), Label()
                self._branch(scope, test, False, skip)
                self._compute(scope, chosen, into)
                self._code += [jump(end), skip]
                self._compute(scope, otherwise, into)
                self._code.append(end)
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                self._compute(scope, ast.IfExp(node, ast.Constant(1), ast.Constant(0)), into)
            case _:
                raise scope.refuse(node, "outside the subset")

    def _multiply(self, into: Register, value: Operand, factor: int) -> None:
        if factor < 2:
            return self._move(into, value if factor else 0)
        shift = (factor & -factor).bit_length() - 1
        part = value
        if factor != 1 << shift:
            part = self._slot()
            self._multiply(part, value, factor >> shift if shift else factor - 1)
        if shift > 1:
            self._operate(Op.SHIFT_LEFT, into, part, shift)
        else:
            self._operate(Op.ADD, into, part, part if shift else value)

    # Calls

    def _call(self, scope: Scope, call: ast.Call, into: Register) -> None:
        function = scope.outer(call.func)
        if not isinstance(function, FunctionType) or call.keywords:
            raise scope.refuse(call, "not a routine called by position")
        if function is intrinsics.restart:
            return self._code.append(jump(RESTART))
        arguments = [self._value(scope, argument) for argument in call.args]
        if function in _INTRINSICS:
            *_, a, b = ZERO, 0, *arguments
            self._code.append(Line(_INTRINSICS[function], into, self._register(a), b))
        elif function in intrinsics.INLINED:
            given = dict(zip(parameters_of(function), arguments, strict=True))
            for name, argument in given.items():
                if name in assigned_in(function) or isinstance(argument, Global):
                    given[name] = copy = self._slot()
                    self._move(copy, argument)
            self._body(function, given, into)
        elif function in (intrinsics.execute, intrinsics.execute_calling):
            if function is intrinsics.execute_calling:
                self._routine.callees.append(self._routine_of(function))
            self._code.append(Line(Op.CALL, Global(intrinsics.Scratch, "way_back"), b=arguments[0]))
        else:
            callee = self._routine_of(function)
            if len(arguments) != callee.parameters:
                raise scope.refuse(call, "wrong number of arguments")
            self._routine.callees.append(callee)
            for slot, argument in enumerate(arguments, 1):
                self._move(Local(callee, slot), argument)
            way_back = SINK if never_returns(function) else Local(callee, 0)
            self._code.append(Line(Op.CALL, way_back, b=callee.entry))
            if into != SINK:
                self._move(into, RESULTS[0])
