"""Bounds the time that connecting may take, and keeps several requests from each prompting the user."""

from __future__ import annotations

import contextlib
import threading
import time
from typing import Callable, Iterator

from .driver import Failure


class SignIns:
    def __init__(self, seconds: float, may_prompt: bool, on_timeout: Callable[[], None]) -> None:
        self._seconds = seconds
        self._may_prompt = may_prompt
        self._on_timeout = on_timeout
        self._turn = threading.Lock() if may_prompt else contextlib.nullcontext()
        self._last_failure: tuple[float, Failure] | None = None

    @contextlib.contextmanager
    def attempt(self, asked_at: float) -> Iterator[None]:
        """Requests that were waiting while a sign-in failed share its failure."""
        with self._turn:
            if self._may_prompt and self._last_failure and asked_at <= self._last_failure[0]:
                raise self._last_failure[1]
            timer = threading.Timer(self._seconds, self._on_timeout)
            timer.daemon = True
            timer.start()
            try:
                yield
            except Failure as failure:
                self._last_failure = (time.monotonic(), failure)
                raise
            finally:
                timer.cancel()
