"""Plain data as JSON. Unlike a pickle, it runs nothing when it is read."""

import base64
import json

MAX_VALUES = 1_000_000
COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
BINARIES = {kind.__name__: kind for kind in (bytes, bytearray)}


def dumps(value):
    """Gives None for what is not plain all the way down, or is too large."""
    left = MAX_VALUES

    def encode(value):
        nonlocal left
        left -= 1
        kind = type(value)
        if left < 0:
            raise ValueError
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is dict:
            return ["dict", [[encode(key), encode(item)] for key, item in value.items()]]
        if kind in COLLECTIONS.values():
            return [kind.__name__, [encode(item) for item in value]]
        if kind in BINARIES.values():
            return [kind.__name__, base64.b64encode(value).decode()]
        raise ValueError

    try:
        return json.dumps(encode(value), separators=(",", ":")).encode()
    except (ValueError, RuntimeError):
        return None


def loads(data):
    def decode(value):
        if type(value) is not list:
            return value
        kind, content = value
        if kind == "dict":
            return {decode(key): decode(item) for key, item in content}
        if kind in BINARIES:
            return BINARIES[kind](base64.b64decode(content))
        return COLLECTIONS[kind](decode(item) for item in content)

    return decode(json.loads(data))
