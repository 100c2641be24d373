"""Gives a shader what it names of the C headers that all back ends share.

| The shader says                | It gets                                              |
| sg_read, SgRect, SG_PATCH      | that function, structure or constant                 |
| get_domain, get_nlm            | a function that returns that member of its SgCommand |
| load_SgMatch, store_SgMatch    | a function that moves that structure in the memory   |

A function that the shader defines itself, before it includes the result, takes the place of C's.
"""

import re
from pathlib import Path

from c_types import Array, Struct, Type, size_of
from declarations import Declarations
from functions import Functions
from module import Module, Value
from tokens import Cursor, Preprocessor


class Translator:
    def __init__(self, top: Path, header: str) -> None:
        self.preprocessor = Preprocessor(top)
        self.preprocessor.include(header)
        self.declarations = Declarations(self.preprocessor.tokens)
        command = self.declarations.types["SgCommand"]
        assert isinstance(command, Struct)
        self.command = command
        mark_as_in_command(command)

    def translate_for(self, shader: str) -> str:
        declarations, module = self.declarations, Module()
        functions = Functions(declarations, module, re.findall(r"^\w+ (sg_\w+)\(", shader, re.M))
        for name in dict.fromkeys(re.findall(r"\w+", shader)):
            verb, _, noun = name.partition("_")
            if name in declarations.functions:
                functions.export(name)
            elif verb == "SG":
                cursor = Cursor(self.preprocessor.expand([name], name))
                code = functions.expressions(cursor).assignment().code
                module.parts[name] = f"#define {name} {code}"
            elif name.startswith("Sg"):
                module.name_of(declarations.types[name])
            elif verb == "get":
                value = module.read(module.member(Value("0u", self.command, "command"), noun))
                module.parts[name] = (
                    f"{module.name_of(value.kind)} {name}() {{ return {value.code}; }}"
                )
            elif verb == "load" and noun.startswith("Sg"):
                module.loader(declarations.types[noun], "memory")
            elif verb == "store" and noun.startswith("Sg"):
                module.storer(declarations.types[noun])
        return "\n\n".join(module.parts.values()) + "\n"

    def layout_assertions(self) -> list[str]:
        """For the host's compiler, which must lay the commands out as the shaders read them."""
        lines = []
        for name, kind in self.declarations.types.items():
            if isinstance(kind, Struct) and kind.is_in_command:
                facts = [
                    f"offsetof({name}, {key}) == {at}" for key, (_, at) in kind.members.items()
                ]
                facts.append(f"sizeof({name}) == {size_of(kind)}")
                lines.append(f'_Static_assert({" && ".join(facts)}, "{name}");')
        return lines


def mark_as_in_command(kind: Type) -> None:
    if isinstance(kind, Array):
        mark_as_in_command(kind.element)
    elif isinstance(kind, Struct):
        kind.is_in_command = True
        for member, _ in kind.members.values():
            mark_as_in_command(member)
