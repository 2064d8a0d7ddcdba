"""The call from the shared loop into a policy's machine code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def call_kernel(typing_context: Any, address: Any, array: Any) -> Any:
    """Call a kernel by Numba's own convention. The result is false if it returns false or raises."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[1])(context, builder, arguments[1]).data
        convention, pointer = context.call_conv, [types.CPointer(types.float64)]
        kernel = builder.inttoptr(arguments[0], ir.PointerType(convention.get_function_type(types.boolean, pointer)))
        status, sound = convention.call_function(builder, kernel, types.boolean, pointer, [data])
        return builder.select(status.is_ok, sound, cgutils.false_bit)

    return types.boolean(types.int64, array), generate
