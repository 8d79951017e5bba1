"""Saves the variables after each call, and brings them back in a new kernel.

A file is one line of JSON, [{name, kind, size, plainSize}], and then each variable's two forms in that order.
"""

import ast
import hashlib
import importlib
import io
import json
import os
import pickle
import sys
import tempfile
import time
import types

import harness_plain

MAX_BYTES = 128 * 1024 * 1024
MAX_SECONDS = 5
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class _Bounded(io.BytesIO):
    def __init__(self, room):
        super().__init__()
        self._room = room

    def write(self, data):
        if self.tell() + memoryview(data).nbytes > self._room:
            raise OverflowError
        return super().write(data)


class State:
    def __init__(self, namespace, prefix, is_confined):
        self._namespace = namespace
        self._given = dict(namespace)
        self._prefix = prefix
        self._is_confined = is_confined
        # A pickle only names a function or class, so their source is kept: name -> (object, source).
        self._definitions = {}
        self._imports = set()
        # Plain forms are slow to make, so they are kept by the hash of the pickle.
        self._plain = {}
        self._last_hash = None

    def note(self, tree, source, before):
        """Takes note of what a call has imported and defined. `before` is the namespace as the call found it."""
        lines = source.split("\n")
        for node in tree.body:
            if isinstance(node, ast.Import):
                self._imports.update(alias.name for alias in node.names if alias.name in sys.modules)
            elif isinstance(node, DEFINITIONS) and self._namespace.get(node.name) is not before.get(node.name):
                value = self._namespace.get(node.name)
                first = min(part.lineno for part in [node, *node.decorator_list])
                # The call may have gone on to give the name to something else.
                if isinstance(value, (type, types.FunctionType)) or hasattr(type(value), "cache_clear"):
                    if value.__name__ == node.name:
                        self._definitions[node.name] = (value, "\n".join(lines[first - 1 : node.end_lineno]))

    def save(self):
        """Gives the names of all variables, saved or not, and the hash that names the file."""
        variables = {
            name: value
            for name, value in list(self._namespace.items())
            if isinstance(name, str) and name != "_" and not name.startswith("__")
            if name not in self._given or self._given[name] is not value
        }
        index, parts, plains = [], [], {}
        room, deadline = MAX_BYTES, time.monotonic() + MAX_SECONDS
        for name, value in variables.items():
            if time.monotonic() > deadline:
                break
            try:
                kind, data = self._encode(name, value, room)
            except BaseException:
                continue
            plain = self._plain_form(value, data, plains) if kind == "pickle" and self._is_confined else b""
            if len(data) + len(plain) > room:
                plain = b""
            room -= len(data) + len(plain)
            index.append({"name": name, "kind": kind, "size": len(data), "plainSize": len(plain)})
            parts += [data, plain]
        self._plain = plains
        try:
            digest = self._write(json.dumps(index).encode() + b"\n" + b"".join(parts)) if index else None
        except OSError:
            digest = None
        self._last_hash = digest
        return {"names": list(variables), "hash": digest}

    def _encode(self, name, value, room):
        if isinstance(value, types.ModuleType):
            below = sorted(each for each in self._imports if each.startswith(value.__name__ + "."))
            return "module", " ".join([value.__name__, *below]).encode()
        defined, source = self._definitions.get(name, (None, None))
        if source and defined is value:
            return "source", source.encode()
        buffer = _Bounded(room)
        pickle.dump(value, buffer, protocol=4)
        return "pickle", buffer.getvalue()

    def _plain_form(self, value, data, plains):
        key = hashlib.sha256(data).digest()
        plains[key] = self._plain[key] if key in self._plain else harness_plain.dumps(value) or b""
        return plains[key]

    def _write(self, content):
        digest = hashlib.sha256(content).hexdigest()
        if digest != self._last_hash:
            # Confined commands write in this folder too, so no name in it is opened for writing.
            descriptor, draft = tempfile.mkstemp(dir=os.path.dirname(self._prefix))
            try:
                with open(descriptor, "wb") as file:
                    file.write(content)
                os.replace(draft, self._prefix + digest)
            except OSError:
                os.unlink(draft)
                raise
        return digest

    def restore(self, path, digest, may_run_code):
        """Gives the names that are back."""
        try:
            pending = _read(path, digest)
        except Exception:
            return []
        restored = []
        # An instance needs its class, which may come later in the file.
        while pending:
            failed = []
            for entry in pending:
                name, kind, data, plain = entry
                try:
                    self._namespace[name] = self._revive(name, kind, data) if may_run_code else harness_plain.loads(plain)
                    restored.append(name)
                except BaseException:
                    failed.append(entry)
            pending = failed if len(failed) < len(pending) else []
        return restored

    def _revive(self, name, kind, data):
        if kind == "module":
            names = data.decode().split()
            self._imports.update(names)
            return [importlib.import_module(each) for each in names][0]
        if kind == "source":
            exec(compile(data, "<restored>", "exec"), self._namespace)
            self._definitions[name] = (self._namespace[name], data.decode())
            return self._namespace[name]
        return pickle.loads(data)


def _read(path, digest):
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        content = file.read(2 * MAX_BYTES)
    # The hash is from the log, which nothing confined can change.
    if hashlib.sha256(content).hexdigest() != digest:
        raise ValueError
    stream = io.BytesIO(content)
    index = json.loads(stream.readline())
    return [(it["name"], it["kind"], stream.read(it["size"]), stream.read(it["plainSize"])) for it in index]
