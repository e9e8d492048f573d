"""How kernels are compiled, and the few machine operations that Numba lacks."""

import contextlib
import hashlib
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic
from numpy.typing import NDArray

from tilesweep.shared.settings import load_settings

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate: callers hand them every array. That lets Numba's reference counting be
# left out, which otherwise costs more than the search step itself.
COMPILE_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_CACHE_LINE = 64

# Numba names machine code after its argument types, and names a record type by a number that
# depends on what the process has seen before. Two cached kernels could then share one name.
types.Record.mangling_args = property(
    lambda record: ("Record" + hashlib.sha256(record.name.encode()).hexdigest()[:16], ())
)


class _SharedCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it needs for compiling, which takes 0.2 seconds.
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        import filelock

        # Numba numbers a kernel's variants without a lock, so two processes could give theirs the
        # same file. A kernel that cannot be saved only costs the next process some seconds.
        with contextlib.suppress(OSError), filelock.FileLock(Path(self.cache_path, "lock")):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile an entry point that Python calls. It releases the GIL and is cached on disk."""
    compiled = numba.njit(nogil=True, **COMPILE_OPTIONS)(function)
    # Numba reads its folder when a cache is made; the host program's own is put back.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_kernel_folder())
    try:
        compiled._cache = _SharedCache(function)
    finally:
        numba.config.CACHE_DIR = theirs
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    compile_helper = numba.njit(forceinline=True, no_cpython_wrapper=True, **COMPILE_OPTIONS)
    return cast(Function, compile_helper(function))


@cache
def _kernel_folder() -> Path:
    """Named for all that kernels are made of, as Numba misses a change in another file."""
    digest, worker = hashlib.sha256(), Path(__file__).parent
    for package in worker, worker.with_name("shared"):
        for source in sorted(package.rglob("*.py")):
            digest.update(source.read_bytes())
    return load_settings().tables / "kernels" / digest.hexdigest()[:16]


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


@_intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the processor's cache."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, data_cache = word(0), word(3), word(1)
        builder.call(function, [address, for_reading, keep_close, data_cache])

    return types.void(array, types.uint64), emit


def aligned(count: int, dtype: np.dtype[np.void]) -> NDArray[np.void]:
    """Zeroed records that start on a cache line."""
    memory = np.zeros(count * dtype.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + count * dtype.itemsize].view(dtype)


@_intrinsic
def size_in_words(_context: Any, array: Any) -> Any:
    """Of an array's records, as a constant."""

    def emit(_context: Any, _builder: Any, _signature: Any, _arguments: Any) -> Any:
        return cgutils.intp_t(array.dtype.size // 8)

    return types.int64(array), emit


@_intrinsic
def record_at(_context: Any, array: Any, _words: Any) -> Any:
    """The record that starts so many 8-byte words in. Processors scale such an index for free."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        words = builder.bitcast(data, ir.IntType(64).as_pointer())
        return builder.bitcast(builder.gep(words, [arguments[1]]), data.type)

    return array.dtype(array, types.uint64), emit


@_intrinsic
def copy_record(_context: Any, target: Any, _source: Any) -> Any:
    """Copy in whole vectors. An assignment is cut into pieces around the fields that are used."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *arguments, cgutils.intp_t(target.size), 1)

    return types.void(target, target), emit


@_intrinsic
def store_four_sums(_context: Any, array: Any, _index: Any, record: Any, _term: Any) -> Any:
    """Store a record's four 32-bit numbers from `array[index]` on, each plus a term."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        target, index, source, term = arguments
        vector = ir.VectorType(cgutils.int32_t, 4)
        terms = vector(None)
        for place in range(4):
            terms = builder.insert_element(terms, term, cgutils.int32_t(place))
        numbers = builder.load(builder.bitcast(source, vector.as_pointer()), align=4)
        address = builder.gep(context.make_array(array)(context, builder, target).data, [index])
        builder.store(builder.add(numbers, terms), builder.bitcast(address, vector.as_pointer()), 4)

    return types.void(array, types.uint64, record, types.uint32), emit


@_intrinsic
def trailing_zeros(_context: Any, _word: Any) -> Any:
    """The place of the lowest set bit of a word that is not 0."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.uint64(types.uint64), emit


@_intrinsic
def count_bits(_context: Any, _word: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.uint64(types.uint64), emit


@_intrinsic
def clock(_context: Any) -> Any:
    """Seconds on the clock that `now` reads in Python."""

    def emit(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        long, double = ir.IntType(64), ir.DoubleType()
        timespec = cgutils.alloca_once(builder, ir.LiteralStructType([long, long]))
        kind = ir.FunctionType(cgutils.int32_t, [cgutils.int32_t, timespec.type])
        function = cgutils.get_or_insert_function(builder.module, kind, "clock_gettime")
        builder.call(function, [cgutils.int32_t(time.CLOCK_MONOTONIC), timespec])
        seconds, nanoseconds = (
            builder.sitofp(builder.extract_value(builder.load(timespec), at), double)
            for at in range(2)
        )
        return builder.fadd(seconds, builder.fmul(nanoseconds, double(1e-9)))

    return types.float64(), emit


def now() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC)
