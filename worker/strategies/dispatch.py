"""Methods of named tuples, called from kernels."""

from typing import Any

from numba.extending import overload

from tilesweep.worker.native import COMPILE_OPTIONS, Function


def method(function: Function) -> Function:
    """In a kernel, `function(owner, ...)` compiles the owner's method of the same name.

    The owner's class is part of the kernel's signature. So each class gets code of its own, which
    is compiled on first use and, unlike a function passed as an argument, is cached on disk.
    """

    def choose(owner: Any, *_arguments: Any) -> Any:
        return getattr(owner.instance_class, function.__name__)

    overload(function, jit_options={**COMPILE_OPTIONS, "forceinline": True}, strict=False)(choose)
    return function
