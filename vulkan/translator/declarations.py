"""What the headers declare. A function is only found here, and read when a shader needs it."""

import re

from c_types import BUILT_IN_TYPES, INT, Array, Pointer, Struct, Type
from tokens import Cursor, Token


class Declarations:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.types = dict(BUILT_IN_TYPES)
        self.enumerators: dict[str, int] = {}
        self.functions: dict[str, int] = {}  # where each starts
        cursor = Cursor(tokens)
        while cursor.peek():
            self.read_declaration(cursor)

    def read_declaration(self, cursor: Cursor) -> None:
        if cursor.accept("SG_INLINE"):
            start = cursor.position
            self.functions[cursor.take_until("(")[-1]] = start
            cursor.take_until("{")
            cursor.take()
            cursor.take_until("}")
        elif cursor.accept("typedef"):
            name, kind = self.read_declarator(cursor, *self.read_base(cursor))
            self.types[name] = kind
            if isinstance(kind, Struct):
                kind.name = name
        elif cursor.peek() == "enum":
            self.read_base(cursor)
        else:
            cursor.take_until(";")
        cursor.take()

    def starts_type(self, word: str) -> bool:
        return word in self.types or word in ("const", "union")

    def read_base(self, cursor: Cursor) -> tuple[Type, bool]:
        """Returns the type, and whether it is const."""
        is_const = cursor.accept("const")
        word = cursor.take()
        if word in ("struct", "union"):
            return self.read_struct(cursor, Struct(is_union=word == "union")), is_const
        if word == "enum":
            self.read_enumerators(cursor)
            return INT, is_const
        if word not in self.types:
            cursor.fail(f'the type "{word}" is not translated')
        return self.types[word], is_const

    def read_declarator(self, cursor: Cursor, kind: Type, is_const: bool) -> tuple[str, Type]:
        """The name is empty in a cast, and so is the length 0 of an array that gives none."""
        while cursor.accept("*"):
            kind = Pointer(kind, is_const)
            cursor.accept("const")
        name = cursor.take() if cursor.peek().isidentifier() else ""
        lengths = []
        while cursor.accept("["):
            lengths.append(0 if cursor.peek() == "]" else self.read_number(cursor, "]"))
            cursor.take()
        for length in reversed(lengths):
            kind = Array(kind, length)
        return name, kind

    def read_number(self, cursor: Cursor, *ends: str) -> int:
        text = " ".join(str(self.enumerators.get(word, word)) for word in cursor.take_until(*ends))
        if not re.fullmatch(r"[-+*/<>()\d ]+", text):
            cursor.fail(f'"{text}" is no plain number')
        return int(eval(text.replace("/", "//")))

    def read_enumerators(self, cursor: Cursor) -> None:
        value = -1
        cursor.expect("{")
        while not cursor.accept("}"):
            name = cursor.take()
            value = self.read_number(cursor, ",", "}") if cursor.accept("=") else value + 1
            self.enumerators[name] = value
            cursor.accept(",")

    def read_struct(self, cursor: Cursor, struct: Struct) -> Struct:
        if cursor.accept("__attribute__"):
            for word in ("(", "(", "aligned"):
                cursor.expect(word)
            struct.alignment = self.read_number(cursor, ")")
            cursor.expect(")")
            cursor.expect(")")
        cursor.expect("{")
        while not cursor.accept("}"):
            base = self.read_base(cursor)
            struct.add(*self.read_declarator(cursor, *base))
            while cursor.accept(","):
                struct.add(*self.read_declarator(cursor, *base))
            cursor.expect(";")
        return struct
