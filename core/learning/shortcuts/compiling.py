"""Set how Numba compiles the kernels. Only they import this, because importing Numba takes a while."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a function on its first call, and keep the machine code for later processes."""
    # Numba names the cache after this. A clone is both `core` and `foldwise.core`, and neither can load the other's.
    function.__qualname__ = f"{function.__module__}.{function.__name__}"
    try:
        return njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written to
        return njit(nogil=True, error_model="numpy")(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function into those that call it."""
    return njit(error_model="numpy", forceinline=True)(function)
