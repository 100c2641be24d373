"""C's expressions as GLSL's, with each conversion that C leaves unsaid written out."""

import math
import struct
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace

from c_types import (
    BOOL,
    BYTE,
    DOUBLE,
    FLOAT,
    INT,
    UINT,
    WIDE,
    Array,
    Pointer,
    Scalar,
    Struct,
    Type,
    size_of,
)
from declarations import Declarations
from module import Module, Value, advance, element
from tokens import Cursor

OPERATORS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
RANKS = {operator: rank for rank, some in enumerate(OPERATORS) for operator in some.split()}
COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
# Functions of arithmetic.glsl and doubles.glsl, where GLSL's operator is not C's.
OPERATIONS = {
    (FLOAT, "+"): "plus",
    (FLOAT, "-"): "minus",
    (FLOAT, "*"): "times",
    (INT, "%"): "c_remainder",
    (DOUBLE, "+"): "double_add",
    (DOUBLE, "*"): "double_times_power_of_two",
}
SAME_IN_GLSL = ("sqrt", "cos", "sin", "exp", "exp2", "log", "log2", "pow", "floor", "ceil", "tanh")
LIBRARY = {f"{name}f": (name, FLOAT) for name in (*SAME_IN_GLSL, "fma")} | {
    "fabsf": ("abs", FLOAT),
    "fminf": ("c_min", FLOAT),
    "fmaxf": ("c_max", FLOAT),
    "__fmul_rn": ("exact_product", FLOAT),
    "fmin": ("double_min", DOUBLE),
    "fmax": ("double_max", DOUBLE),
}
GLOBALS = {
    "memory": Value("0u", Pointer(BYTE)),
    "INFINITY": Value("uintBitsToFloat(0x7f800000u)", FLOAT),
}


def double_literal(number: float) -> str:
    return "uvec2({}u, {}u)".format(*struct.unpack("<II", struct.pack("<d", number)))


POWERS_OF_TWO = {double_literal(math.ldexp(1, exponent)) for exponent in range(-64, 65)}


def literal(text: str) -> Value:
    text = text.lower()
    is_hex = text.startswith("0x")
    if not any(mark in text for mark in ("p" if is_hex else ".e")):
        return Value(text, UINT if text.endswith("u") else INT)
    digits = text.removesuffix("f")
    number = float.fromhex(digits) if is_hex else float(digits)
    return Value(repr(number), FLOAT) if text != digits else Value(double_literal(number), DOUBLE)


def common_type(*kinds: Type) -> Type:
    names = [kind.glsl for kind in kinds if isinstance(kind, Scalar)]
    return next((kind for kind in (DOUBLE, FLOAT, UINT) if kind.glsl in names), INT)


class Expressions:
    def __init__(
        self,
        cursor: Cursor,
        declarations: Declarations,
        module: Module,
        call: Callable[[str, list[Value]], Value],
    ) -> None:
        self.cursor = cursor
        self.declarations = declarations
        self.module = module
        self.call = call
        self.names = ChainMap({}, GLOBALS)

    def read(self, kind: Type) -> str:
        return self.module.convert(self.assignment(), kind).code

    def sequence(self) -> str:
        codes = [self.assignment().code]
        while self.cursor.accept(","):
            codes.append(self.assignment().code)
        return ", ".join(codes)

    def assignment(self) -> Value:
        target, operator = self.conditional(), self.cursor.peek()
        if not operator.endswith("="):
            return target
        self.cursor.take()
        value = self.assignment()
        return self.assign(
            target, self.combine(operator[:-1], target, value) if operator != "=" else value
        )

    def assign(self, target: Value, value: Value) -> Value:
        value = self.module.convert(value, target.kind)
        if target.space == "memory":
            return Value(f"{self.module.storer(target.kind)}({target.code}, {value.code})", INT)
        if isinstance(value.kind, Pointer) and (value.kind.holder or value.kind != target.kind):
            self.cursor.fail("a pointer moves only within the memory, or within the command")
        return Value(f"({target.code} = {value.code})", target.kind)

    def conditional(self) -> Value:
        condition = self.binary(0)
        if not self.cursor.accept("?"):
            return condition
        first = self.module.read(self.assignment())
        self.cursor.expect(":")
        second = self.module.read(self.conditional())
        kind = first.kind
        if isinstance(kind, Pointer) and kind.holder:
            self.cursor.fail("a choice between pointers to local variables is not translated")
        if isinstance(kind, Scalar):
            kind = common_type(kind, second.kind)
        test, convert = self.module.convert(condition, BOOL).code, self.module.convert
        return Value(f"({test} ? {convert(first, kind).code} : {convert(second, kind).code})", kind)

    def binary(self, least_rank: int) -> Value:
        left = self.unary()
        while RANKS.get(self.cursor.peek(), -1) >= least_rank:
            operator = self.cursor.take()
            left = self.combine(operator, left, self.binary(RANKS[operator] + 1))
        return left

    def combine(self, operator: str, left: Value, right: Value) -> Value:
        left, right = self.module.read(left), self.module.read(right)
        if isinstance(left.kind, Pointer):
            if operator not in ("+", "-") or isinstance(right.kind, Pointer):
                self.cursor.fail("of arithmetic on pointers, only a step is translated")
            return advance(left, right.code if operator == "+" else f"(-{right.code})")
        if operator in ("&&", "||"):
            kind: Type = BOOL
        else:
            kind = common_type(left.kind, INT if operator in ("<<", ">>") else right.kind)
        assert isinstance(kind, Scalar)
        a, b = (self.module.convert(value, kind).code for value in (left, right))
        if kind == DOUBLE and operator != "+" and not (operator == "*" and b in POWERS_OF_TWO):
            self.cursor.fail("doubles are only added, and multiplied by powers of two")
        if function := OPERATIONS.get((kind, operator)):
            return Value(f"{function}({a}, {b})", kind)
        return Value(f"({a} {operator} {b})", BOOL if operator in COMPARISONS else kind)

    def type_in_brackets(self) -> Type:
        self.cursor.expect("(")
        base = self.declarations.read_base(self.cursor)
        kind = self.declarations.read_declarator(self.cursor, *base)[1]
        self.cursor.expect(")")
        return kind

    def unary(self) -> Value:
        cursor, module = self.cursor, self.module
        if cursor.peek() == "(" and self.declarations.starts_type(cursor.peek(1)):
            kind = self.type_in_brackets()
            return module.convert(self.unary(), kind)
        if cursor.accept("sizeof"):
            return Value(f"{size_of(self.type_in_brackets())}u", WIDE)
        if cursor.accept("*"):
            return element(module.read(self.unary()), "0")
        if cursor.accept("&"):
            value = self.unary()
            holder = value.kind if value.space == "local" else None
            return Value(value.code, Pointer(value.kind, False, value.space, holder))
        if cursor.peek() in ("-", "~", "!"):
            operator, value = cursor.take(), self.unary()
            kind = BOOL if operator == "!" else common_type(value.kind)
            if kind == DOUBLE:
                cursor.fail("a double is not negated; a float's literal ends in F")
            return Value(f"({operator}{module.convert(value, kind).code})", kind)
        return self.postfix(self.primary())

    def postfix(self, value: Value) -> Value:
        cursor, module = self.cursor, self.module
        while cursor.peek() in ("[", ".", "->", "++", "--"):
            operator = cursor.take()
            if operator == "[":
                value = element(module.read(value), self.read(INT))
                cursor.expect("]")
            elif operator in (".", "->"):
                whole = value if operator == "." else element(value, "0")
                value = module.member(whole, cursor.take())
            elif value.space == "local" and value.kind in (INT, UINT, WIDE):
                value = replace(value, code=value.code + operator)
            elif cursor.peek() in (";", ",", ")"):
                value = self.assign(value, self.combine(operator[0], value, Value("1", INT)))
            else:
                cursor.fail(f"{operator} inside an expression is translated only for integers")
        return value

    def primary(self) -> Value:
        word = self.cursor.take()
        if word == "(":
            value = self.assignment()
            self.cursor.expect(")")
            return value
        if word[0].isdigit() or (word[0] == "." and len(word) > 1):
            return literal(word)
        if word in self.names:
            return self.names[word]
        if word in self.declarations.enumerators:
            return Value(f"({self.declarations.enumerators[word]})", INT)
        if word.isidentifier() and self.cursor.accept("("):
            return self.function_call(word)
        self.cursor.fail(f'"{word}" is not translated')

    def function_call(self, name: str) -> Value:
        arguments = []
        while not self.cursor.accept(")"):
            arguments.append(self.module.read(self.assignment()))
            self.cursor.accept(",")
        if name == "__ldg":
            return replace(element(arguments[0], "0"), space="constant")
        if name in LIBRARY:
            function, kind = LIBRARY[name]
            codes = (self.module.convert(argument, kind).code for argument in arguments)
            return Value(f"{function}({', '.join(codes)})", kind)
        if name not in self.declarations.functions:
            self.cursor.fail(f'the function "{name}" is not translated')
        return self.call(name, arguments)

    def initializer(self, kind: Type) -> Value:
        if not self.cursor.accept("{"):
            return self.module.convert(self.assignment(), kind)
        kinds, codes = parts_of_type(kind), list[str]()
        while not self.cursor.accept("}"):
            part = kind.element if isinstance(kind, Array) else kinds[len(codes)]
            if not isinstance(part, Scalar) and self.cursor.peek() == "0":
                self.cursor.take()
                codes.append(self.zero(part))
            else:
                codes.append(self.initializer(part).code)
            self.cursor.accept(",")
        if isinstance(kind, Struct) and kind.is_union:
            return Value(f"bits_of({codes[0]})", kind)
        if isinstance(kind, Array) and kind.length == 0:
            kind = Array(kind.element, len(codes))
        codes += map(self.zero, kinds[len(codes) :])
        return Value(f"{self.module.name_of(kind)}({', '.join(codes)})", kind)

    def zero(self, kind: Type) -> str:
        return f"{self.module.name_of(kind)}({', '.join(map(self.zero, parts_of_type(kind))) or 0})"


def parts_of_type(kind: Type) -> list[Type]:
    if isinstance(kind, Array):
        return [kind.element] * kind.length
    return [own for own, _ in kind.members.values()] if isinstance(kind, Struct) else []
