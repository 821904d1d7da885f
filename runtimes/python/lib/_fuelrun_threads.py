"""A thread runs to its end inside `start`: one legal schedule, and all that a larger stack needs."""

import threading
from typing import Any


def start(self: Any) -> None:
    if self._started.is_set():
        raise RuntimeError("threads can only be started once")
    self._ident = threading.get_ident()
    self._started.set()
    try:
        self.run()
    except BaseException:
        self._invoke_excepthook(self)


def join(self: Any, timeout: float | None = None) -> None:
    if not self._started.is_set():
        raise RuntimeError("cannot join thread before it is started")


def install() -> None:
    thread: Any = threading.Thread
    thread.start = start
    thread.join = join
    thread.is_alive = lambda self: False
    vars(threading)["stack_size"] = lambda size=0: 0
