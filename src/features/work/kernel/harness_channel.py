"""Messages to and from the harness, over standard input and output alone."""

import itertools
import json
import os
import queue
import signal
import sys
import threading

# With its mark, a frame is short enough for a pipe to take whole, whoever else is writing.
FRAME_CHARS = 400
INTERRUPT = b'{"type":"interrupt"}\n'


def _relay(source, sink):
    """Runs as a process of its own, so that it acts even while C code holds the kernel's interpreter lock."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.close(1)
    os.close(2)
    try:
        for line in source:
            if line == INTERRUPT:
                os.killpg(0, signal.SIGINT)
            else:
                sink.write(line)
                sink.flush()
    finally:
        # The harness has gone.
        os.killpg(0, signal.SIGKILL)


def _take_input():
    """Gives the harness's lines, and leaves the code an empty standard input."""
    # Signals to the group must not reach the sandbox that started this process.
    if os.getpgrp() != os.getpid():
        os.setpgid(0, 0)
    reader, writer = os.pipe()
    if os.fork() == 0:
        # A grandchild, which the code's own os.wait() does not wait for.
        if os.fork() == 0:
            os.close(reader)
            _relay(sys.stdin.buffer, os.fdopen(writer, "wb"))
        os._exit(0)
    os.wait()
    os.close(writer)
    sys.stdin = open(os.devnull)
    os.dup2(sys.stdin.fileno(), 0)
    return os.fdopen(reader, "rb")


class Channel:
    def __init__(self, mark):
        self.orders = queue.Queue()
        self._mark = mark
        self._lines = _take_input()
        self._output = os.dup(1)
        self._sending = threading.Lock()
        self._ids = itertools.count()
        self._replies = {}
        self._pid = os.getpid()
        os.dup2(1, 2)
        threading.Thread(target=self._listen, daemon=True).start()

    def is_in_fork(self):
        return os.getpid() != self._pid

    def say(self, text):
        """Adds to the call's output, even if the code has replaced or closed its own."""
        with open(self._output, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as output:
            output.write(text)

    def send(self, **message):
        text = json.dumps(message)
        with self._sending:
            for start in range(0, len(text), FRAME_CHARS):
                # Saying which frame is first lets the harness drop a message that an interrupt cut short.
                place = ("^" if start == 0 else "-") + ("$" if start + FRAME_CHARS >= len(text) else "-")
                os.write(self._output, ("\0" + self._mark + place + text[start : start + FRAME_CHARS] + "\n").encode())

    def ask(self, **message):
        if self.is_in_fork():
            return {"error": "Only the kernel's own process can do that. Use threads."}
        number = next(self._ids)
        reply = self._replies[number] = queue.Queue()
        try:
            self.send(id=number, **message)
            return reply.get()
        finally:
            del self._replies[number]

    def _listen(self):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            for line in self._lines:
                message = json.loads(line)
                waiting = self._replies.get(message["id"]) if message["type"] == "reply" else self.orders
                if waiting is not None:
                    waiting.put(message)
        finally:
            os._exit(1)
