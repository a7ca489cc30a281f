"""Read `--space`: ranges that are easy to type, or JSON."""

import json
from pathlib import Path
from typing import Any

from ..data.reading.read import content_of
from ..notices import InputError, first_line, quoted
from ..search.space import parse_value, parse_values

_RANGE_KEYS = ("low", "high", "scale")


def _typed(text: str) -> tuple[str, Any]:
    """Read `NAME`, `NAME=A,B,C` or `NAME=LOW:HIGH[:SCALE]`."""
    name, has_values, values = text.partition("=")
    if not has_values:
        return name, None
    return name, tuple(map(parse_value, values.split(":"))) if ":" in values else list(parse_values(values))


def _range_or_mapping(found: dict[str, Any]) -> Any:
    """Turn an object with a low and a high end into a range, since JSON's lists are choices."""
    if {"low", "high"} <= found.keys() <= set(_RANGE_KEYS):
        return tuple(found[key] for key in _RANGE_KEYS if key in found)
    return found


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) or (text.lower().endswith(".json") and "=" not in text)


def space_of(texts: list[str]) -> Any:
    """Return the space, or the list of spaces, that the values of `--space` describe."""
    if not any(map(_is_json, texts)):
        space = dict(map(_typed, texts))
        if len(space) < len(texts):
            raise InputError("--space names a parameter twice. For a list of spaces, give JSON: `'[{...}, {...}]'`.")
        return space
    if len(texts) > 1:
        raise InputError("JSON holds the whole space, so give --space only once.")
    text = texts[0].strip()
    try:
        return json.loads(text if text[0] in "{[" else content_of(Path(text)), object_hook=_range_or_mapping)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"--space is no valid JSON: {quoted(first_line(error))} Put names in double quotes, and all of it in "
            """quotes that the shell keeps: `'{"C": [1, 10]}'`."""
        ) from None
