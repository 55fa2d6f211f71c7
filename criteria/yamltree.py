"""YAML text to plain data, within limits, remembering where each part was written."""

import json
import re
from typing import Any, NoReturn

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from criteria.problems import Keys, Problem, YamlError, quoted

MAX_CHARACTERS = 300_000
MAX_DEPTH = 30
# What the file may grow to once its aliases are written out.
MAX_PARTS = 20_000
MAX_EXPANDED_CHARACTERS = 1_000_000

TOO_DEEP = f"The file is nested more than {MAX_DEPTH} levels deep."
TOO_LARGE = (
    f"The file is too large: with any aliases written out, it may hold {MAX_PARTS:,} keys and "
    f"values, and {MAX_EXPANDED_CHARACTERS:,} characters."
)
NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?")
WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
PLAIN_TAGS = re.compile(
    "tag:yaml.org,2002:(str|seq|map|int|float|bool|null|timestamp|merge|value|yaml)"
)
HINTS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "'`'": "Remove any ``` lines, and put quotes around text that starts with `.",
    "mapping values are not allowed": "Check the indentation, and put quotes around any text "
    "that holds a colon.",
    "cannot start any token": "Put quotes around text that starts with this character.",
    "undefined alias": "Put quotes around text that starts with *.",
    "expected <block end>": "Check the indentation, and that quotes enclose the whole text.",
    "another document": "A file holds one document: remove the second “---”.",
}


class CountingComposer(Composer):
    """Stops early on a file of very many values, which would take seconds to read to its end."""

    parts = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.parts += 1
        if self.parts > MAX_PARTS:
            _refuse(self.parser.peek_event(), TOO_LARGE)
        return super().compose_node(parent, index)


class Tree:
    """The data of one YAML document."""

    def __init__(self, source: str) -> None:
        self._places: dict[Keys, tuple[int, int, str]] = {(): (1, 1, "")}
        self._parts = self._characters = 0
        root = compose(source)
        self.data = None if root is None else self._read(root, (), "")
        if self.data is None:
            raise YamlError([Problem(1, 1, "The file is empty.")])

    def problem(self, keys: Keys, message: str) -> Problem:
        """A problem at `keys`, less those that a shorthand or a union put in."""
        found: Keys = ()
        for key in keys:
            if (*found, str(key)) in self._places:
                found = (*found, str(key))
        line, column, path = self._places[found]
        return Problem(line, column, message, path)

    def _read(self, node: Node, keys: Keys, path: str, key_node: Node | None = None) -> Any:
        self._places[keys] = (*_place(key_node or node), path)
        self._parts += 2 if key_node else 1
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if len(keys) > MAX_DEPTH:
            _refuse(node, TOO_DEEP)
        if self._parts > MAX_PARTS or self._characters > MAX_EXPANDED_CHARACTERS:
            _refuse(node, TOO_LARGE)
        if not PLAIN_TAGS.fullmatch(str(node.tag)):
            _refuse(node, "Tags are not supported. Put quotes around text that starts with “!”.")
        if isinstance(node, ScalarNode):
            return _scalar(node)
        if isinstance(node, MappingNode):
            return self._read_mapping(node, keys, path)
        return [
            self._read(child, (*keys, str(i)), f"{path}[{i + 1}]")
            for i, child in enumerate(node.value)
        ]

    def _read_mapping(self, node: MappingNode, keys: Keys, path: str) -> dict[Any, Any]:
        data: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, ScalarNode):
                _refuse(key_node, "A key must be a word. Put quotes around text with { or [.")
            word = key_node.value
            key = _scalar(key_node)
            if key is None or isinstance(key, bool):
                key = word  # or `true` and `1` would be one key
            if key in data or (*keys, word) in self._places:
                _refuse(key_node, f"The key {quoted(word)} appears twice.")
            self._characters += len(word)
            child_path = f"{path}.{word[:60]}" if path else word[:60]
            data[key] = self._read(value_node, (*keys, word), child_path, key_node)
        merged = data.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                _refuse(node, "“<<” merges keys with values only.")
            data = defaults | data
        return data


def compose(source: str) -> Node | None:
    if len(source) > MAX_CHARACTERS:
        raise YamlError([Problem(1, 1, f"The file is longer than {MAX_CHARACTERS:,} characters.")])
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if source.startswith("```"):  # as pasted from a chat. As comments, they move nothing.
        source = re.sub(r"(?m)^`(``\w* *)$", r"#\1", source)
    if bad := NOT_TEXT.search(source):
        _refuse_at(source, bad.start(), _not_text(bad[0]))
    yaml = YAML(typ="base", pure=True)
    yaml.Composer = CountingComposer
    yaml.max_depth = MAX_DEPTH + 1
    yaml.composer.warn_double_anchors = False
    try:
        root: Node | None = yaml.compose(source)
    except MarkedYAMLError as error:
        raise YamlError([_syntax_problem(error, source)]) from None
    except YamlError:
        raise
    except (YAMLError, ValueError, OverflowError, AssertionError, KeyError):
        # ruamel.yaml gives no place for a \U escape beyond Unicode or an unknown %YAML version.
        bad = re.search(r"\\U(?!000|0010)|^%YAML(?! 1\.[12]$)", source, re.MULTILINE)
        message = "This is not valid YAML: check its \\ escapes and % directives."
        _refuse_at(source, bad.start() if bad else 0, message)
    return root


def _syntax_problem(error: MarkedYAMLError, source: str) -> Problem:
    mark, cause = error.problem_mark or error.context_mark, str(error.problem or error.context)
    hint = next((hint for words, hint in HINTS.items() if words in cause), "")
    if not hint and error.context_mark and error.context_mark.line != mark.line:
        hint = f"Check what starts on line {error.context_mark.line + 1}."
    if space := re.search("(?m)^ *\xa0|:\xa0", source[: mark.index + 1]):
        line = source.count("\n", 0, space.start()) + 1
        hint = f"Line {line} has a non-breaking space where YAML needs a plain one."
    message = f"This is not valid YAML: {cause[:200]}. {hint}".strip()
    deep = isinstance(error, MaxDepthExceededError)
    return Problem(mark.line + 1, mark.column + 1, TOO_DEEP if deep else message)


def _scalar(node: ScalarNode) -> Any:
    """A scalar's value. It stays text unless it prints back the same: `007`, `1.10`, dates."""
    text: str = node.value
    if bad := re.search("[\0\ud800-\udfff]", text):
        try:  # JSON, which is YAML too, escapes an emoji as two surrogates
            text = text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            _refuse(node, _not_text(bad[0]))
        if "\0" in text:
            _refuse(node, _not_text("\0"))
    if node.style:
        return text
    if NUMBER.fullmatch(text) and str(number := json.loads(text)) == text:
        return number
    return WORDS.get(text, text)


def _not_text(character: str) -> str:
    return f"The character U+{ord(character):04X} is not text. Remove it."


def _place(node: Node) -> tuple[int, int]:
    return node.start_mark.line + 1, node.start_mark.column + 1


def _refuse(node: Node, message: str) -> NoReturn:
    raise YamlError([Problem(*_place(node), message)])


def _refuse_at(source: str, offset: int, message: str) -> NoReturn:
    line, column = source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)
    raise YamlError([Problem(line, column, message)])
