"""The few RV32I instructions that the peer's programs need, as words. Offsets are in bytes."""

EBREAK = 0x00100073

_LOAD, _IMMEDIATE, _STORE, _REGISTER, _BRANCH, _JAL = 0x03, 0x13, 0x23, 0x33, 0x63, 0x6F
_FUNCTIONS = {"add": 0, "sll": 1, "slt": 2, "xor": 4, "srl": 5, "or": 6, "and": 7}
_CONDITIONS = {"eq": 0, "ne": 1}
_WORD = 2


def _bits(value: int, high: int, low: int) -> int:
    return value >> low & (2 << high - low) - 1


def _word(top: int, source: int, function: int, bottom: int, opcode: int) -> int:
    return top << 20 | source << 15 | function << 12 | bottom << 7 | opcode


def alu(function: str, target: int, left: int, right: int) -> int:
    return _word(right, left, _FUNCTIONS[function], target, _REGISTER)


def alu_constant(function: str, target: int, left: int, constant: int) -> int:
    return _word(_bits(constant, 11, 0), left, _FUNCTIONS[function], target, _IMMEDIATE)


def load(target: int, base: int, offset: int) -> int:
    return _word(_bits(offset, 11, 0), base, _WORD, target, _LOAD)


def store(source: int, base: int, offset: int) -> int:
    return _word(_bits(offset, 11, 5) << 5 | source, base, _WORD, _bits(offset, 4, 0), _STORE)


def branch(condition: str, left: int, right: int, offset: int) -> int:
    top = _bits(offset, 12, 12) << 11 | _bits(offset, 10, 5) << 5 | right
    bottom = _bits(offset, 4, 1) << 1 | _bits(offset, 11, 11)
    return _word(top, left, _CONDITIONS[condition], bottom, _BRANCH)


def jump(offset: int) -> int:
    top = _bits(offset, 20, 20) << 11 | _bits(offset, 10, 1) << 1 | _bits(offset, 11, 11)
    return top << 20 | _bits(offset, 19, 12) << 12 | _JAL
