"""Setting values in a YAML file, and leaving every other character as its author wrote it.

Loading and dumping would refold texts and move comments, so the new text is put in at the places
that the parser reports.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from criteria.problems import Keys, YamlError
from criteria.yamltree import WORDS, Tree, compose


def edited(source: str, changes: Mapping[Keys, Any]) -> str:
    """The last key of a change may be a new one, or the position after a list's end.

    Where an alias ties a changed value to others, the file is written out afresh, without comments.
    """
    afresh = written(changed(source, changes))
    text = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    with suppress(YamlError, LookupError):
        for keys, value in changes.items():
            text = _set(text, keys, value)
        if Tree(text).data == Tree(afresh).data:
            return text
    return afresh


def changed(source: str, changes: Mapping[Keys, Any]) -> Any:
    """The file's data with the changes."""
    data: Any = Tree(source).data
    for (*above, key), value in changes.items():
        parent = reduce(getitem, above, data)
        if isinstance(parent, list) and key == len(parent):
            parent.append(value)
        else:
            parent[key] = value
    return data


def written(data: Mapping[str, Any]) -> str:
    return "".join(f"{_entry(key, value, 0)}\n" for key, value in data.items())


def _set(text: str, keys: Keys, value: Any) -> str:
    parent: Any = compose(text)
    for key in keys[:-1]:
        parent = _entries(parent)[str(key)][-1]
    key, entries, keyed = keys[-1], _entries(parent), isinstance(parent, MappingNode)
    old = entries.get(str(key))
    first = (old or next(iter(entries.values()), (parent,)))[0]
    column = first.start_mark.column
    if parent.flow_style or (old and not keyed and isinstance(first, ScalarNode)):
        new = _flow({key: value} if keyed else [value])[1:-1]
    else:
        new = _entry(key, value, column) if keyed else _item(value, column)

    if old:
        start, end = first.start_mark.index, _end(text, *old)
    elif not entries:
        start = end = parent.end_mark.index - 1
    elif parent.flow_style:
        start = end = _end(text, *list(entries.values())[-1])
        new = f", {new}"
    else:
        start = end = f"{text}\n".index("\n", _end(text, parent))
        before = text[first.start_mark.index - column : first.start_mark.index]
        new = f"\n{' ' * column if keyed else before}{new}"
    return text[:start] + new + text[end:]


def _entries(node: Node) -> dict[str, tuple[Node, ...]]:
    """Each key's node and its value's, or each position's node alone."""
    if isinstance(node, MappingNode):
        return {key.value: (key, value) for key, value in node.value}
    return {str(i): (child,) for i, child in enumerate(node.value)}


def _end(text: str, *entry: Node) -> int:
    """After its last character. The parser's own end takes in the comments that follow."""
    node: Any = entry[-1]
    if len(entry) == 2 and node.value == "" and not node.style:  # a key with nothing after it
        return text.index(":", entry[0].end_mark.index) + 1
    if isinstance(node, ScalarNode) or node.flow_style:
        return len(text[: node.end_mark.index].rstrip())
    return _end(text, *list(_entries(node).values())[-1])


def _entry(key: str | int, value: Any, column: int) -> str:
    if value and isinstance(value, list) and all(isinstance(each, dict) for each in value):
        lead = f"\n{' ' * column}  - "
        return f"{_flow(key)}:" + "".join(lead + _item(each, column + 4) for each in value)
    return f"{_flow(key)}: {_flow(value)}"


def _item(value: Any, column: int) -> str:
    if not value or not isinstance(value, dict):
        return _flow(value)
    return f"\n{' ' * column}".join(_entry(key, each, column) for key, each in value.items())


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_flow(k)}: {_flow(v)}' for k, v in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str) and value.isidentifier() and value not in WORDS:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)
