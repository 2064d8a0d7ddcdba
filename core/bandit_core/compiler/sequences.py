"""Teaches Numba `run.arms` and the other sequences of views: indexing, `len`, `for`, and telling two items apart."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, type_callable

from bandit_core.compiler.views import CELL, HEADER, INT, NUMBER, Cursor, SequenceView, View, ViewIterator

LENGTHS = {"arms": "k", "runs": "_lanes"}


def _item(at: Cursor, index: Any) -> Any:
    builder = at.builder
    if at.view.role == "steps":
        frame = builder.insert_value(at.value, index, [HEADER, at.place("header", "t")])
        return builder.insert_value(frame, builder.add(index, INT(1)), [HEADER, at.place("header", "s")])
    if at.view.role == "runs":
        cell = builder.gep(builder.extract_value(at.value, CELL), [index], inbounds=True)
    else:
        cell = at.cell(index)
    return builder.insert_value(builder.insert_value(at.value, cell, CELL), index, NUMBER)


@type_callable(operator.getitem)
def _type_item(context: Any) -> Any:
    def typer(view: Any, index: Any) -> Any:
        return view.item if isinstance(view, SequenceView) and isinstance(index, types.Integer) else None

    return typer


@lower_builtin(operator.getitem, SequenceView, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    at = Cursor(context, builder, signature.args[0], arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    if at.view.shape.checked and at.view.role == "arms":
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, at.whole("k"))):
            context.call_conv.return_user_exc(builder, IndexError, ())
    return _item(at, index)


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda view: types.int64 if isinstance(view, SequenceView) else None


@lower_builtin(len, SequenceView)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (view,) = signature.args
    return Cursor(context, builder, view, arguments[0]).whole(LENGTHS[view.role])


@lower_builtin("getiter", SequenceView)
def _start_iterating(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.sequence = arguments[0]
    iterator.next = cgutils.alloca_once_value(builder, INT(0))
    return iterator._getvalue()


@lower_builtin("iternext", ViewIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_item(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    (kind,) = signature.args
    iterator = context.make_helper(builder, kind, arguments[0])
    at = Cursor(context, builder, kind.sequence, iterator.sequence)
    index = builder.load(iterator.next)
    is_valid = builder.icmp_signed("<", index, at.whole(LENGTHS[at.view.role]))
    result.set_valid(is_valid)
    with builder.if_then(is_valid):
        result.yield_(_item(at, index))
        builder.store(builder.add(index, INT(1)), iterator.next)


def _compare_by_number(operation: Any, sign: str) -> None:
    @type_callable(operation)
    def _type(context: Any) -> Any:
        return lambda one, other: types.boolean if isinstance(one, View) and one == other else None

    @lower_builtin(operation, View, View)
    def _compare(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.icmp_signed(sign, *(builder.extract_value(view, NUMBER) for view in arguments))


# Numba's `is` falls back on `==`, and without that would silently be false.
_compare_by_number(operator.eq, "==")
_compare_by_number(operator.ne, "!=")
