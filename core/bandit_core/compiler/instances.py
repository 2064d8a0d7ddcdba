"""A program at work on one block's state, compiled or as plain Python."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.compiler.loop_guard import guarded_in_python
from bandit_core.compiler.native import as_kernel, caller_of
from bandit_core.compiler.programs import Kernel, Program
from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.state import Frame, Shapes, State


class Instance:
    def __init__(
        self,
        program: Program,
        owner: Hooked,
        arms: int,
        lanes: int,
        values: Mapping[str, float],
        lists: Mapping[str, NDArray[Any]],
        shapes: Shapes | None = None,
        copies: int = 1,
    ) -> None:
        self.owner: Any = owner
        self._recipe = program.recipe
        self.state = State(program.recipe.layout, owner, arms, lanes, values, lists, shapes or {}, copies)
        self._error: Exception | None = None
        self._callers: dict[Kernel, Callable[[], bool]] = {}
        self._callbacks: list[object] = []
        self.addresses = program.addresses or {kernel: self._uncompiled(kernel) for kernel in self._recipe.kernels}

    def _uncompiled(self, kernel: Kernel) -> int:
        address, callback = as_kernel(lambda: self._in_python(kernel))
        self._callbacks.append(callback)
        return address

    def frame(self, state: State | None = None, **fixed: Any) -> Frame:
        return Frame(state or self.state, self._recipe.run_class, self._recipe.arm_class, **fixed)

    def call(self, kernel: Kernel) -> bool:
        """Whether all went well."""
        if kernel not in self._callers:
            self._callers[kernel] = caller_of(self.addresses[kernel], self.state.header.ctypes.data)
        return self._callers[kernel]()

    def _in_python(self, kernel: Kernel) -> bool:
        try:
            return kernel(self.frame())
        except Exception as error:
            self._error = error
            return False

    def exception_in(self, kernel: Kernel) -> Exception | None:
        """Compiled code can only say that it failed. Repeating the call as plain Python finds where and why."""
        if self._error is None:
            with np.errstate(all="ignore"), guarded_in_python():
                self._in_python(kernel)
        return self._error
