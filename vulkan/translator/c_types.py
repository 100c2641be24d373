"""C's types, with their layout in memory and their names in GLSL."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Scalar:
    name: str  # as in the load_ and store_ functions of memory.glsl
    glsl: str
    size: int


@dataclass(frozen=True)
class Array:
    element: "Type"
    length: int


@dataclass(frozen=True)
class Pointer:
    """Into "memory" or the "command", it is a byte address. GLSL has no address for a "local"
    variable, so such a pointer stands for the whole variable, whose type is `holder`."""

    target: "Type"
    is_const: bool = False
    space: str = "memory"
    holder: "Type | None" = None


@dataclass(eq=False)
class Struct:
    is_union: bool
    name: str = ""
    alignment: int = 1
    end: int = 0
    members: dict[str, tuple["Type", int]] = field(default_factory=dict)  # with their offsets
    # Its arrays then stay in the command's buffer: a copy that is indexed would leave registers.
    is_in_command: bool = False

    def add(self, name: str, kind: "Type") -> None:
        """A structure or union without a name gives its members."""
        offset = 0 if self.is_union else round_up(self.end, alignment_of(kind))
        if not name and isinstance(kind, Struct):
            self.members |= {key: (own, offset + at) for key, (own, at) in kind.members.items()}
        else:
            self.members[name] = (kind, offset)
        self.alignment = max(self.alignment, alignment_of(kind))
        self.end = max(self.end, offset + size_of(kind))


Type = Scalar | Array | Pointer | Struct

VOID = Scalar("void", "void", 1)
BOOL = Scalar("bool", "bool", 4)
INT = Scalar("int", "int", 4)
UINT = Scalar("uint", "uint", 4)
FLOAT = Scalar("float", "float", 4)
HALF = Scalar("half", "float", 2)
DOUBLE = Scalar("double", "uvec2", 8)  # see doubles.glsl
BYTE = Scalar("byte", "int", 1)
SIGNED_BYTE = Scalar("signed_byte", "int", 1)
SHORT = Scalar("short", "int", 2)
SIGNED_SHORT = Scalar("signed_short", "int", 2)
WIDE = Scalar("uint", "uint", 8)  # offsets and sizes, of which the low word is enough

BUILT_IN_TYPES: dict[str, Type] = {
    "void": VOID,
    "int": INT,
    "int32_t": INT,
    "unsigned": UINT,
    "uint32_t": UINT,
    "float": FLOAT,
    "SgLane": FLOAT,
    "__half": HALF,
    "double": DOUBLE,
    "uint8_t": BYTE,
    "int8_t": SIGNED_BYTE,
    "uint16_t": SHORT,
    "int16_t": SIGNED_SHORT,
    "uint64_t": WIDE,
    "size_t": WIDE,
}


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def size_of(kind: Type) -> int:
    if isinstance(kind, Array):
        return kind.length * size_of(kind.element)
    if isinstance(kind, Struct):
        return round_up(kind.end, kind.alignment)
    return kind.size if isinstance(kind, Scalar) else 8


def alignment_of(kind: Type) -> int:
    if isinstance(kind, Array):
        return alignment_of(kind.element)
    return kind.alignment if isinstance(kind, Struct) else size_of(kind)
