"""Calls between compiled code, Python and kernels. A kernel takes a header's address, and says if all went well."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bandit_core.maths.compiling import compiled_as

# Numba's own convention: a status, from the places for the result and an exception, and the argument.
_KERNEL_TYPE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.POINTER(ctypes.c_bool), ctypes.c_void_p, ctypes.c_void_p)


@intrinsic
def _call_from_compiled(typing_context: Any, address: Any, header: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        pointer = [types.CPointer(types.int64)]
        data = context.make_array(signature.args[1])(context, builder, arguments[1]).data
        data = builder.bitcast(data, ir.IntType(64).as_pointer())
        kernel = builder.inttoptr(arguments[0], ir.PointerType(convention.get_function_type(types.boolean, pointer)))
        status, sound = convention.call_function(builder, kernel, types.boolean, pointer, [data])
        return builder.select(status.is_ok, sound, cgutils.false_bit)

    return types.boolean(types.int64, header), generate


@compiled_as(_call_from_compiled)
def call_kernel(address: int, header: Any) -> bool:
    """The result is false if the kernel returns false or raises."""
    return caller_of(address, header.ctypes.data)()


@intrinsic
def _expect_true(typing_context: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [arguments[0], cgutils.true_bit])

    return types.boolean(types.boolean), generate


@compiled_as(_expect_true)
def usually(condition: bool) -> bool:
    """Tells the compiler so. It would take a branch for a half chance, and find vectors too dear without AVX-512."""
    return condition


def caller_of(address: int, header: int) -> Callable[[], bool]:
    """For repeated calls from Python, without the GIL."""
    kernel = _KERNEL_TYPE(address)
    sound = ctypes.c_bool()
    exception = ctypes.c_void_p()
    result = ctypes.pointer(sound)
    place = ctypes.pointer(exception)
    return lambda: kernel(result, place, header) == 0 and sound.value


def as_kernel(function: Callable[[], bool]) -> tuple[int, object]:
    """An address at which compiled code can call plain Python, and what must be kept alive for it."""

    @_KERNEL_TYPE
    def callback(result: Any, exception: int, header: int) -> int:
        with np.errstate(all="ignore"):
            result[0] = bool(function())
        return 0

    return int(ctypes.cast(callback, ctypes.c_void_p).value or 0), callback


def address_of(compiled: Any) -> int:
    (result,) = compiled.overloads.values()
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
