"""Runs each call's code in one lasting namespace."""

import ast
import linecache
import os
import signal
import sys
import traceback
import types

import harness_rlm
from harness_channel import Channel
from harness_state import State


class Kernel:
    def __init__(self, options):
        self._channel = Channel(options["mark"])
        self._is_running = False
        self._calls = 0
        # Pickles and dataclasses look for the code's own classes there.
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self._namespace = module.__dict__
        self._namespace.update(harness_rlm.functions(self._channel))
        self._state = State(self._namespace, options["statePrefix"], options["isConfined"])
        self._state_to_restore = options.get("restore")

    def serve(self):
        signal.signal(signal.SIGINT, self._on_interrupt)
        saved = self._state_to_restore
        restored = self._state.restore(saved["path"], saved["hash"], saved["mayRunCode"]) if saved else []
        self._channel.send(type="ready", restored=restored)
        while True:
            is_ok = self._run(self._channel.orders.get()["code"])
            if self._channel.is_in_fork():
                os._exit(0)
            self._channel.send(type="done", isOk=is_ok)
            self._channel.send(type="saved", **self._state.save())

    def _on_interrupt(self, _number, _frame):
        if self._is_running:
            raise KeyboardInterrupt

    def _run(self, source):
        self._calls += 1
        name = "<call %d>" % self._calls
        linecache.cache[name] = (len(source), None, [line + "\n" for line in source.split("\n")], name)
        before, tree = dict(self._namespace), None
        try:
            try:
                self._is_running = True
                tree = compile(source, name, "exec", ast.PyCF_ONLY_AST)
                self._execute(tree, name)
            finally:
                self._is_running = False
                signal.signal(signal.SIGINT, self._on_interrupt)
            return True
        except SystemExit as error:
            self._channel.say("SystemExit: %s (the kernel goes on)\n" % (error.code or 0))
            return not error.code
        except BaseException as error:
            self._channel.say(_describe(error))
            return False
        finally:
            if tree:
                self._state.note(tree, source, before)

    def _execute(self, tree, name):
        has_value = bool(tree.body) and isinstance(tree.body[-1], ast.Expr)
        statements = ast.Module(tree.body[:-1] if has_value else tree.body, [])
        exec(compile(statements, name, "exec"), self._namespace)
        value = eval(compile(ast.Expression(tree.body[-1].value), name, "eval"), self._namespace) if has_value else None
        if value is not None:
            self._namespace["_"] = value
            self._channel.say(repr(value) + "\n")


def _describe(error):
    """A traceback without the kernel's own frames."""
    report = traceback.TracebackException.from_exception(error)
    own = [at for at, frame in enumerate(report.stack) if frame.filename.startswith("<harness_")]
    last_call = max((at for at, frame in enumerate(report.stack) if frame.filename.startswith("<call ")), default=-1)
    end = min((at for at in own if at > last_call >= 0), default=len(report.stack))
    report.stack[:] = [frame for at, frame in enumerate(report.stack[:end]) if at not in own]
    return "".join(report.format())


def main(options):
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The project's modules can be imported, but can't stand in for the standard library's, which the kernel uses.
    standard = [at for at, path in enumerate(sys.path) if path.endswith("lib-dynload")]
    sys.path.insert(standard[-1] + 1 if standard else len(sys.path), "")
    Kernel(options).serve()
