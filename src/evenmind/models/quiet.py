"""Discards whatever a user's code prints, logs or warns, since any of it may quote a private text."""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache
from typing import TextIO
from unittest.mock import patch


@cache
def _sink() -> TextIO:
    # Never closed: a log handler made meanwhile keeps it.
    return open(os.devnull, "w", encoding="utf-8", errors="ignore")  # noqa: PTH123


@contextmanager
def silenced() -> Iterator[None]:
    """Covers the whole process. To write meanwhile, duplicate a file descriptor beforehand."""
    streams = [stream for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__) if stream]
    descriptors = {1, 2}
    for stream in streams:
        stream.flush()
        # Under pytest's capture, sys.stdout has a descriptor of its own, or none.
        with suppress(OSError):
            descriptors.add(stream.fileno())
    with ExitStack() as stack:
        for descriptor in descriptors:
            saved = os.dup(descriptor)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, descriptor)
            os.dup2(_sink().fileno(), descriptor)
        for stream in streams:
            stack.callback(stream.flush)
        stack.enter_context(redirect_stdout(_sink()))
        stack.enter_context(redirect_stderr(_sink()))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(sys.maxsize)
        # pytest collects warnings and stray exceptions through hooks, and shows their messages.
        stack.enter_context(warnings.catch_warnings(record=True))
        warnings.simplefilter("ignore")
        stack.enter_context(patch.object(threading, "excepthook", lambda _: None))
        stack.enter_context(patch.object(sys, "unraisablehook", lambda _: None))
        yield
