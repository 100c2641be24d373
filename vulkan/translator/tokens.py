"""Reads C headers as nvcc's preprocessor would, as far as the shared headers need it."""

import re
from pathlib import Path
from typing import NamedTuple, NoReturn

TOKEN = re.compile(
    r'"[^"]*"|\.?\d(?:[eEpP][+-]|[\w.])*|\w+|->|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|\S'
)
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
# The first two are kept as words, whatever the headers make of them.
FIXED_MACROS = {
    "SG_INLINE": "SG_INLINE",
    "SG_UNROLL": "SG_UNROLL",
    "__CUDACC__": "1",
    "__restrict": "",
    "UINT8_MAX": "255",
    "UINT16_MAX": "65535",
    "INT32_MAX": "2147483647",
    "UINT32_MAX": "4294967295U",
}


class TranslationError(Exception):
    pass


class Token(NamedTuple):
    text: str
    place: str


class Preprocessor:
    def __init__(self, top: Path) -> None:
        self.top = top
        self.macros = {name: TOKEN.findall(text) for name, text in FIXED_MACROS.items()}
        self.files: list[Path] = []
        self.tokens: list[Token] = []

    def expand(self, words: list[str], place: str) -> list[Token]:
        tokens = []
        for word in words:
            body = self.macros.get(word, [word])
            tokens += [Token(word, place)] if body == [word] else self.expand(body, place)
        return tokens

    def include(self, name: str) -> None:
        if self.top / name in self.files:
            return
        self.files.append(self.top / name)
        text = (self.top / name).read_text("utf-8")
        text = COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
        conditions: list[bool] = []
        line = ""
        for number, part in enumerate(text.split("\n"), 1):
            line += part.removesuffix("\\")
            if not part.endswith("\\"):
                self.read_line(line, f"{name}:{number}", conditions)
                line = ""

    def read_line(self, line: str, place: str, conditions: list[bool]) -> None:
        match TOKEN.findall(line):
            case ["#", "ifdef" | "ifndef" as test, name]:
                conditions.append((name in self.macros) == (test == "ifdef"))
            case ["#", "else"]:
                conditions[-1] = not conditions[-1]
            case ["#", "endif"]:
                conditions.pop()
            case ["#", "if" | "elif", *_]:
                raise TranslationError(f"{place}: of the conditions, only #ifdef is translated")
            case _ if not all(conditions):
                pass
            case ["#", "include", name]:
                self.include(name.strip('"'))
            case ["#", "define", name, *body] if f"define {name}(" not in line:
                self.macros.setdefault(name, body)
            case ["#", *_]:
                pass
            case words:
                self.tokens += self.expand(words, place)


class Cursor:
    def __init__(self, tokens: list[Token], position: int = 0) -> None:
        self.tokens = tokens
        self.position = position

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        return self.tokens[position].text if position < len(self.tokens) else ""

    def take(self) -> str:
        word = self.peek()
        if not word:
            self.fail("the text ends too early")
        self.position += 1
        return word

    def accept(self, word: str) -> bool:
        is_there = self.peek() == word
        self.position += is_there
        return is_there

    def expect(self, word: str) -> None:
        if not self.accept(word):
            self.fail(f'"{self.peek()}" is not translated here, where "{word}" is expected')

    def take_until(self, *ends: str) -> list[str]:
        """Passes over brackets, and stops before the end."""
        words: list[str] = []
        depth = 0
        while depth > 0 or self.peek() not in ends:
            words.append(self.take())
            depth += (words[-1] in "([{") - (words[-1] in ")]}")
        return words

    def fail(self, reason: str) -> NoReturn:
        place = self.tokens[min(self.position, len(self.tokens) - 1)].place
        raise TranslationError(f"{place}: {reason}")
