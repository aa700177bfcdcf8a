"""Random modules in the firmware's subset of Python, and a way to run them as Python."""

import ast

from olddog_hw.isa import Op
from tests.support.oracles.interpreter import RESULTS, WORD

DATA, DATA_BYTES, LAST_SYMBOL = 0xF000, 16, 0x1FF

IMPORTS = "from olddog_hw.compiler.intrinsics import *\n"
COMMON = f"""
class Kept(State):
    x: int
    y: int

def report(value):
    for shift in range(0, 32, 8):
        send(value >> shift & 255)

def stop():
    send({LAST_SYMBOL})
"""
VARIABLES = ["a", "b", "c", "Kept.x", "Kept.y"]
OPERATORS = ["+", "-", "&", "|", "^", "<<", ">>"]
ROUTINES = 4


class RandomModule:
    """It keeps clear of where the subset is known to part from Python: constants are folded at
    Python's width, `and` and `or` give 0 or 1, a `for` reads its bound on each turn, and a variable
    in an expression is read after the calls in it, so those change no state."""

    def __init__(self, rng):
        self._rng = rng
        self._pure, self._impure = [], []
        routines = [self._routine(f"f{number}", pure=number < 2) for number in range(ROUTINES)]
        boot = ["Kept.x = receive()", "Kept.y = receive() << 24", "a = 1", "b = 2", "c = 3"]
        for name, results in self._pure + self._impure:
            boot += [f"{'a, b' if results == 2 else 'a'} = {name}(Kept.y - b, receive())"]
            boot += [f"report({each})" for each in VARIABLES]
        ending = ["def boot():", *_indented([*boot, "stop()"])]
        self.text = "\n".join([COMMON, *routines, *ending, ""])

    def _routine(self, name, pure):
        self._is_pure, self._results = pure, 1 if name == "f0" else self._rng.choice([1, 2])
        body = [f"c = {self._constant()}", *self._block(2, in_loop=False), self._return()]
        (self._pure if pure else self._impure).append((name, self._results))
        heading = ["@inline"] * (self._rng.random() < 0.4) + [f"def {name}(a, b):"]
        return "\n".join([*heading, *_indented(body)])

    def _return(self):
        return "return " + ", ".join(self._value(1) for _ in range(self._results))

    def _block(self, depth, in_loop):
        count = self._rng.randint(1, 3)
        return [line for _ in range(count) for line in self._statement(depth, in_loop)]

    def _statement(self, depth, in_loop):
        rng = self._rng
        first, second = rng.sample(VARIABLES[:3] if self._is_pure else VARIABLES, 2)
        kinds = ["assign", "update", "call", *["effect"] * (not self._is_pure)]
        callees = self._pure + self._impure
        match rng.choice(kinds + ["if", "if", "leave", "for", "while"] * (depth > 0)):
            case "update":
                return [f"{first} {rng.choice('+-&|^')}= {self._value(1)}"]
            case "call" if callees:
                name, results = rng.choice(callees)
                targets = ", ".join([first, second][:results])
                return [f"{targets} = {name}({self._value(1)}, {self._operand(1)})"]
            case "effect":
                value = self._value(1)
                return [rng.choice([f"report({value})", f"{self._cell(0)} = {value}"])]
            case "if":
                test = rng.choice(["{}", "rarely({})"]).format(self._test(2))
                lines = [f"if {test}:", *_indented(self._block(depth - 1, in_loop))]
                otherwise = ["else:", *_indented(self._block(depth - 1, in_loop))]
                return lines + otherwise * rng.randint(0, 1)
            case "leave":
                way_out = rng.choice([self._return(), *["break", "continue"] * 2 * in_loop])
                return [f"if {self._test(1)}:", *_indented([way_out])]
            case "for":
                loop = f"for turn{depth} in range({rng.randint(0, 2)}, 4, {rng.randint(1, 2)}):"
                body = [f"{first} += turn{depth}", *self._block(depth - 1, True)]
                return [loop, *_indented(body)]
            case "while":
                body = [f"left{depth} -= 1", *self._block(depth - 1, True)]
                loop = f"while left{depth} and {self._test(0)}:"
                return [f"left{depth} = {self._value(0)} & 3", loop, *_indented(body)]
        return [f"{first} = {self._operand(2)}"]

    def _constant(self):
        return self._rng.choice([0, 1, 2, 7, 31, 32, 1 << 31, WORD, self._rng.getrandbits(32)])

    def _cell(self, depth):
        memory, mask = self._rng.choice([("byte", DATA_BYTES - 1), ("word", DATA_BYTES - 4)])
        return f"{memory}[{DATA} + ({self._value(depth)} & {mask})]"

    def _operand(self, depth):
        return self._constant() if self._rng.random() < 0.3 else self._value(depth)

    def _value(self, depth):
        """Never a constant."""
        rng = self._rng
        if depth == 0 or rng.random() < 0.2:
            return rng.choice(VARIABLES)
        value, other = self._value(depth - 1), self._operand(depth - 1)
        left, right = rng.sample([value, other], 2)
        choices = [f"({left} {operator} {right})" for operator in OPERATORS]
        choices += [f"(~{value})", f"({value} * {rng.randrange(40)})", self._cell(depth - 1)]
        choices += [f"({value} if {self._test(depth - 1)} else {other})", self._comparison(0)]
        choices += [f"{name}({left}, {right})" for name, results in self._pure if results == 1]
        return rng.choice(choices)

    def _comparison(self, depth):
        rng, value = self._rng, self._value(depth)
        left, right = rng.sample([value, self._operand(depth)], 2)
        operator = rng.choice(["==", "!=", "<", "<=", ">", ">="])
        choices = [f"({left} {operator} {right})"] * 4 + [f"(not {value})"]
        choices += [f"({value} & 3 {rng.choice(['in', 'not in'])} (0, 2))"]
        return rng.choice([*choices, f"({self._constant()} <= {value} < {self._constant()})"])

    def _test(self, depth):
        if depth == 0 or self._rng.random() < 0.4:
            return self._rng.choice([self._comparison(depth), self._value(depth)])
        first, second = self._test(depth - 1), self._test(depth - 1)
        forms = [f"({first} and {second})", f"({first} or {second})", f"(not {first})"]
        return self._rng.choice(forms)


def _indented(lines):
    return [f"    {line}" for line in lines]


class _WrapToWords(ast.NodeTransformer):
    def visit_AugAssign(self, node):
        value = ast.BinOp(ast.parse(ast.unparse(node.target)).body[0].value, node.op, node.value)
        return ast.Assign([node.target], self.visit(value))

    def visit_BinOp(self, node):
        node = self.generic_visit(node)
        if isinstance(node.op, ast.LShift):
            return ast.Call(ast.Name("shift_left", ast.Load()), [node.left, node.right], [])
        return ast.BinOp(node, ast.BitAnd(), ast.Constant(WORD))

    visit_UnaryOp = visit_BinOp


class _Memory:
    def __init__(self, data, size):
        self._data, self._size = data, size

    def __getitem__(self, address):
        return int.from_bytes(self._data[address - DATA :][: self._size], "little")

    def __setitem__(self, address, value):
        at = address - DATA
        self._data[at : at + self._size] = value.to_bytes(4, "little")[: self._size]


def run_as_python(text, symbols, data):
    """Gives what the module's `boot` sends, and what it leaves in the data."""
    sent, data = [], bytearray(data)
    names = {
        "State": object,
        "inline": lambda routine: routine,
        "rarely": bool,
        "receive": iter(symbols).__next__,
        "send": sent.append,
        "byte": _Memory(data, 1),
        "word": _Memory(data, 4),
        "shift_left": RESULTS[Op.SHIFT_LEFT],
    }
    tree = ast.fix_missing_locations(_WrapToWords().visit(ast.parse(text)))
    exec(compile(tree, "routines", "exec"), names)
    names["boot"]()
    return sent, data
