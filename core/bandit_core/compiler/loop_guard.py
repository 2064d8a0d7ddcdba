"""Ends a user's `while` loop that never would. Nothing can interrupt machine code from outside."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import FixupArgs
from numba.extending import register_jitable

MOST_TURNS = 10**8  # in one call of one function: about a second
MOST_TRACED_LINES = 300_000


@register_jitable
def _one_more(turns: int) -> int:
    if turns > MOST_TURNS:
        raise RuntimeError
    return turns + 1


@register_pass(mutates_CFG=False, analysis_only=False)
class _CountTurns(FunctionPass):  # type: ignore[misc]
    """Puts `turns = _one_more(turns)` at the head of each loop that is not a `for`."""

    _name = "count_turns"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        heads = [blocks[loop.header] for loop in compute_cfg_from_blocks(blocks).loops().values()]
        heads = [head for head in heads if not any(head.find_exprs("iternext"))]
        if not heads:
            return False
        entry = blocks[min(blocks)]
        turns = entry.scope.define("loop.turns", entry.loc)
        entry.prepend(ir.Assign(ir.Const(0, entry.loc), turns, entry.loc))
        for head in heads:
            counter = head.scope.make_temp(head.loc)
            head.prepend(ir.Assign(ir.Expr.call(counter, [turns], (), head.loc), turns, head.loc))
            head.prepend(ir.Assign(ir.Global("_one_more", _one_more, head.loc), counter, head.loc))
        return True


class GuardedCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_CountTurns, FixupArgs)
        pipeline.finalize()
        return [pipeline]


class EndlessLoopError(Exception):
    pass


@contextmanager
def guarded_in_python() -> Iterator[None]:
    """The same for plain Python, where the exception then points at the loop."""

    def trace_call(frame: FrameType, event: str, argument: object) -> Any:
        lines = 0

        def trace_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal lines
            lines += 1
            if lines > MOST_TRACED_LINES:
                raise EndlessLoopError("this loop does not end. Check its condition")
            return trace_line

        return None if frame.f_globals.get("__name__", "").startswith("bandit_core.") else trace_line

    previous = sys.gettrace()
    sys.settrace(trace_call)
    try:
        yield
    finally:
        sys.settrace(previous)
