"""Our matrices are small. Spare BLAS threads gain little on them, and spin on the cores of other workers."""

from collections.abc import Callable
from typing import TypeVar

import numpy  # noqa: F401 - the controller finds only the libraries that are loaded
from threadpoolctl import ThreadpoolController

_Function = TypeVar("_Function", bound=Callable[..., object])
_CONTROLLER = ThreadpoolController()


def single_threaded(function: _Function) -> _Function:
    limited: _Function = _CONTROLLER.wrap(limits=1, user_api="blas")(function)
    return limited
