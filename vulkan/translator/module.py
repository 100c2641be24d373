"""One shader's GLSL: its structures, and how values are converted, loaded and stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from c_types import (
    BOOL,
    BYTE,
    DOUBLE,
    HALF,
    SHORT,
    SIGNED_BYTE,
    SIGNED_SHORT,
    Array,
    Pointer,
    Scalar,
    Struct,
    Type,
    size_of,
)

# Words of GLSL that members of C's structures may have as names. They get an underscore.
RESERVED = {"input", "output", "precision", "filter", "half", "sample", "patch", "length", "active"}
RESERVED |= {"in", "out", "flat", "smooth", "shared", "buffer", "common", "fixed", "uniform"}
NARROWINGS = {
    BYTE: "({} & 0xff)",
    SHORT: "({} & 0xffff)",
    SIGNED_BYTE: "bitfieldExtract({}, 0, 8)",
    SIGNED_SHORT: "bitfieldExtract({}, 0, 16)",
    HALF: "round_to_half({})",
}
VECTOR_BYTES = 16


@dataclass(frozen=True)
class Value:
    code: str
    kind: Type
    space: str = "local"  # in any other, `code` is the value's address
    index: str = "0"  # of a local pointer, in the array that `code` names


def member_name(name: str) -> str:
    return name + "_" * (name in RESERVED)


class Module:
    def __init__(self) -> None:
        self.parts: dict[str, str] = {}  # by name, each after those that it uses

    def name_of(self, kind: Type) -> str:
        if isinstance(kind, Array):
            base, bracket, inner = self.name_of(kind.element).partition("[")
            return f"{base}[{kind.length}]{bracket}{inner}"
        if isinstance(kind, Scalar):
            return kind.glsl
        if isinstance(kind, Pointer) or kind.is_union:
            return "uint"
        if kind.name not in self.parts:
            members = "".join(
                f"{'uint' if is_address(kind, own) else self.name_of(own)} {member_name(key)};\n"
                for key, (own, _) in kind.members.items()
            )
            self.parts[kind.name] = f"struct {kind.name} {{\n{members}}};"
        return kind.name

    def member(self, whole: Value, name: str) -> Value:
        assert isinstance(whole.kind, Struct)
        kind, offset = whole.kind.members[name]
        if whole.space != "local":
            return Value(f"({whole.code} + {offset}u)", kind, whole.space)
        if whole.kind.is_union:
            return Value(f"{self.name_of(kind)}_from_bits({whole.code})", kind)
        space = "command" if is_address(whole.kind, kind) else "local"
        return Value(f"{whole.code}.{member_name(name)}", kind, space)

    def read(self, value: Value) -> Value:
        """As C does with an operand: an array becomes a pointer to its first element."""
        kind = value.kind
        if isinstance(kind, Array):
            holder = kind if value.space == "local" else None
            return Value(value.code, Pointer(kind.element, False, value.space, holder))
        if value.space == "local":
            return value
        return Value(f"{self.loader(kind, value.space)}({value.code})", kind)

    def loader(self, kind: Type, space: str) -> str:
        assert isinstance(kind, Scalar | Struct)
        name = f"{'load' if space == 'memory' else space}_{kind.name}"
        if isinstance(kind, Struct) and name not in self.parts:
            body = self.load_parts(Value("at", kind, space))
            self.parts[name] = f"{self.name_of(kind)} {name}(uint at) {{ return {body}; }}"
        return name

    def load_parts(self, whole: Value) -> str:
        def load(part: Value) -> str:
            is_whole = isinstance(part.kind, Array) and whole.space != "command"
            return self.load_parts(part) if is_whole else self.read(part).code

        return f"{self.name_of(whole.kind)}({', '.join(map(load, self.parts_of(whole)))})"

    def parts_of(self, whole: Value) -> Iterator[Value]:
        if isinstance(whole.kind, Struct):
            yield from (self.member(whole, name) for name in whole.kind.members)
        elif isinstance(whole.kind, Array):
            yield from (element(self.read(whole), str(i)) for i in range(whole.kind.length))

    def scalars_of(self, whole: Value) -> Iterator[Value]:
        if isinstance(whole.kind, Scalar):
            yield whole
        for part in self.parts_of(whole):
            yield from self.scalars_of(part)

    def storer(self, kind: Type) -> str:
        assert isinstance(kind, Scalar | Struct)
        name = f"store_{kind.name}"
        if isinstance(kind, Struct) and name not in self.parts:
            values = list(self.scalars_of(Value("value", kind)))
            if kind.alignment == VECTOR_BYTES and all(value.kind == HALF for value in values):
                words = [
                    f"half_pair({a.code}, {b.code})"
                    for a, b in zip(values[::2], values[1::2], strict=True)
                ]
                lines = [
                    f"store_uvec4(at + {4 * i}u, uvec4({', '.join(words[i : i + 4])}));"
                    for i in range(0, len(words), 4)
                ]
            else:
                places = self.scalars_of(Value("at", kind, "memory"))
                lines = [
                    f"{self.storer(place.kind)}({place.code}, {value.code});"
                    for place, value in zip(places, values, strict=True)
                ]
            body = "\n".join(lines)
            self.parts[name] = f"void {name}(uint at, {self.name_of(kind)} value) {{\n{body}\n}}"
        return name

    def convert(self, value: Value, kind: Type) -> Value:
        value = self.read(value)
        source, code = value.kind, value.code
        if isinstance(source, Pointer) and isinstance(kind, Pointer):
            return replace(value, kind=replace(kind, space=source.space, holder=source.holder))
        if source == kind or not isinstance(source, Scalar) or not isinstance(kind, Scalar):
            return replace(value, kind=kind)
        if kind == DOUBLE:
            code = f"double_from({code})"
        elif source == DOUBLE:
            code = f"{kind.glsl}_from_double({code})"
        elif kind == BOOL or kind.glsl != source.glsl:
            code = f"{kind.glsl}({code})"
        return Value(NARROWINGS.get(kind, "{}").format(code), kind)


def is_address(struct: Struct, member: Type) -> bool:
    return struct.is_in_command and isinstance(member, Array)


def advance(pointer: Value, count: str) -> Value:
    assert isinstance(pointer.kind, Pointer)
    if count == "0":
        return pointer
    if pointer.kind.space == "local":
        return replace(pointer, index=f"({pointer.index} + int({count}))")
    step = size_of(pointer.kind.target)
    return replace(pointer, code=f"({pointer.code} + uint({count}) * {step}u)")


def element(pointer: Value, index: str) -> Value:
    pointer = advance(pointer, index)
    assert isinstance(pointer.kind, Pointer)
    is_indexed = isinstance(pointer.kind.holder, Array)
    code = f"{pointer.code}[{pointer.index}]" if is_indexed else pointer.code
    return Value(code, pointer.kind.target, pointer.kind.space)
