"""C's functions and statements as GLSL's.

A function is written once for each combination of places that its pointers point to. The first
argument `memory` is left out, since every shader has the one memory."""

from dataclasses import replace

from c_types import BOOL, INT, VOID, Array, Pointer, Struct, Type
from declarations import Declarations
from expressions import Expressions
from module import Module, Value
from tokens import Cursor

Parameter = tuple[str, Type, bool]  # its name, its type, and whether it has an index


class Functions:
    def __init__(self, declarations: Declarations, module: Module, replaced: list[str]) -> None:
        """The shader has its own version of the `replaced`."""
        self.replaced = replaced
        self.declarations = declarations
        self.module = module
        self.versions: dict[tuple[str, tuple[Parameter, ...]], str] = {}

    def expressions(self, cursor: Cursor) -> Expressions:
        return Expressions(cursor, self.declarations, self.module, self.call)

    def read_head(self, name: str) -> tuple[Cursor, Type, list[tuple[str, Type]]]:
        """Gives each pointer the place that a shader's own call means: a structure or an array of
        known length is the caller's variable, and anything else an address in the memory."""
        declarations = self.declarations
        cursor = Cursor(declarations.tokens, declarations.functions[name])
        result = declarations.read_declarator(cursor, *declarations.read_base(cursor))[1]
        parameters: list[tuple[str, Type]] = []
        cursor.expect("(")
        while not cursor.accept(")"):
            base, is_const = declarations.read_base(cursor)
            key, kind = declarations.read_declarator(cursor, base, is_const)
            if isinstance(kind, Array):
                kind = Pointer(kind.element, is_const, "local", kind)
            elif isinstance(kind, Pointer) and isinstance(kind.target, Struct):
                kind = replace(kind, space="local", holder=kind.target)
            if kind != VOID:
                parameters.append((key, kind))
            cursor.accept(",")
        return cursor, result, parameters

    def export(self, name: str) -> None:
        self.call(name, [Value("", kind) for _, kind in self.read_head(name)[2]])

    def call(self, name: str, arguments: list[Value]) -> Value:
        cursor, result, declared = self.read_head(name)
        parameters: list[Parameter] = []
        codes, is_usual = [], True
        for (key, kind), argument in zip(declared, arguments, strict=True):
            if key != "memory":
                value = self.module.convert(argument, kind)
                parameters.append((key, value.kind, value.index != "0"))
                codes += [value.code] if value.index == "0" else [value.code, value.index]
                is_usual &= parameters[-1] == (key, kind, False)
        if name in self.replaced:
            return Value(f"{name}({', '.join(codes)})", result)
        version = (name, tuple(parameters))
        if version not in self.versions:
            own = self.versions[version] = name if is_usual else f"{name}_{len(self.versions)}"
            body = Body(self.expressions(cursor), result)
            head = ", ".join(body.declare_parameter(*parameter) for parameter in parameters)
            text = f"{self.module.name_of(result)} {own}({head})\n{body.statement()}"
            self.module.parts[own] = text
        return Value(f"{self.versions[version]}({', '.join(codes)})", result)


class Body:
    """Variables get an underscore, which keeps them apart from GLSL's own words."""

    def __init__(self, expressions: Expressions, result: Type) -> None:
        self.expressions = expressions
        self.cursor = expressions.cursor
        self.name_of = expressions.module.name_of
        self.result = result

    def declare_parameter(self, name: str, kind: Type, has_index: bool) -> str:
        index = f"{name}_index" if has_index else "0"
        self.expressions.names[name] = Value(f"{name}_", kind, index=index)
        if not isinstance(kind, Pointer) or not kind.holder:
            return f"{self.name_of(kind)} {name}_"
        text = f"{'' if kind.is_const else 'inout '}{self.name_of(kind.holder)} {name}_"
        return f"{text}, int {index}" if has_index else text

    def declaration(self) -> str:
        cursor, declarations = self.cursor, self.expressions.declarations
        base, lines = declarations.read_base(cursor), []
        while not cursor.accept(";"):
            name, kind = declarations.read_declarator(cursor, *base)
            value = self.expressions.initializer(kind) if cursor.accept("=") else None
            if value and isinstance(value.kind, Pointer) and value.kind.holder:
                if value.index != "0":
                    lines.append(f"int {name}_index = {value.index};")
                    value = replace(value, index=f"{name}_index")
                self.expressions.names[name] = value  # another name for that variable
            else:
                kind = value.kind if value else kind
                lines.append(f"{self.name_of(kind)} {name}_{f' = {value.code}' if value else ''};")
                self.expressions.names[name] = Value(f"{name}_", kind)
            cursor.accept(",")
        return " ".join(lines)

    def up_to(self, end: str, kind: Type | None = None) -> str:
        code = ""
        if self.cursor.peek() != end:
            code = self.expressions.read(kind) if kind else self.expressions.sequence()
        self.cursor.expect(end)
        return code

    def block(self) -> str:
        lines = []
        while not self.cursor.accept("}"):
            lines.append(self.statement())
        return "\n".join(lines)

    def loop(self, hint: str) -> str:
        self.cursor.expect("for")
        self.cursor.expect("(")
        start, test, step = self.statement(), self.up_to(";", BOOL), self.up_to(")")
        return f"{start}\n{hint}for (; {test}; {step}) {self.statement()}"

    def scope(self) -> str:
        names = self.expressions.names
        self.expressions.names = names.new_child()
        if self.cursor.accept("{"):
            text = self.block()
        else:
            text = self.loop("[[unroll]] " if self.cursor.accept("SG_UNROLL") else "")
        self.expressions.names = names
        return f"{{\n{text}\n}}"

    def statement(self) -> str:
        cursor, word = self.cursor, self.cursor.peek()
        if word in ("{", "for", "SG_UNROLL"):
            return self.scope()
        if self.expressions.declarations.starts_type(word):
            return self.declaration()
        if word in ("if", "while", "switch"):
            cursor.take()
            cursor.expect("(")
            text = (
                f"{word} ({self.up_to(')', INT if word == 'switch' else BOOL)}) {self.statement()}"
            )
            return (
                f"{text} else {self.statement()}"
                if word == "if" and cursor.accept("else")
                else text
            )
        if word in ("case", "default"):
            return f"{cursor.take()} {self.up_to(':', INT)}:"
        if word in ("return", "break", "continue"):
            return f"{cursor.take()} {self.returned()};"
        return f"{self.up_to(';')};"

    def returned(self) -> str:
        if self.cursor.accept(";"):
            return ""
        value = self.expressions.module.convert(self.expressions.assignment(), self.result)
        if value.kind != self.result:
            self.cursor.fail("a function returns pointers only into the memory")
        self.cursor.expect(";")
        return value.code
