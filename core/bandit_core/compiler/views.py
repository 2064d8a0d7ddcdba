"""Teaches Numba the objects of `policies.state`, so that `arm.mean` in compiled code is one load from the array.

A view is a pointer to a cell, with a copy of the array's header. Fields of neighbouring runs lie side by side, and
each field is declared not to overlap any other, so LLVM can turn a loop over runs into vector instructions.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, models, register_model, type_callable

from bandit_core.policies.state import HEADER, WHOLE_HEADER, Layout

INT, FLOAT = ir.IntType(64), ir.DoubleType()
SCALARS = {"float": types.float64, "int": types.int64, "bool": types.boolean}
ITEMS = {"runs": "run", "arms": "arm"}
CHILDREN = {"frame": ("policy", "runs"), "run": ("arms", "memory")}


class Shape(NamedTuple):
    """All that is fixed when a policy is compiled."""

    digest: str
    layout: Layout
    kinds: tuple[str, ...]  # of the parameters: float, int or bool, with ? where None is allowed
    flags: tuple[tuple[str, bool | int | float], ...]  # constants that the policy's class declares
    checked: bool  # whether indices are checked


# Numba pickles types with cached code, so a type holds only a digest and its methods are looked up here.
METHODS: dict[tuple[str, str, str], Callable[..., Any]] = {}


class View(types.Type):  # type: ignore[misc]
    def __init__(self, role: str, shape: Shape) -> None:
        self.role, self.shape = role, shape
        super().__init__(f"{role}_{shape.digest}")

    def fields(self) -> dict[str, int]:
        layout = self.shape.layout
        if self.role == "arm":
            return {name: layout.arm_row(name) for name in (*layout.arm_fields, "estimate")}
        return {name: row for row, name in enumerate(layout.run_fields)} if self.role == "run" else {}

    def header(self) -> dict[str, tuple[int, str]]:
        if self.role == "policy":
            pairs = zip(self.shape.layout.parameters, self.shape.kinds, strict=True)
            return {name: (place, kind) for place, (name, kind) in enumerate(pairs, len(HEADER))}
        names = HEADER if self.role in ("run", "frame") else ()
        return {name: (place, "int" if name in WHOLE_HEADER else "float") for place, name in enumerate(names)}

    def constants(self) -> dict[str, Any]:
        layout = self.shape.layout
        of_run = (("family", layout.family), ("defers_rejections", dict(layout.switches)["defers_rejections"]))
        by_role = {"policy": self.shape.flags, "frame": layout.switches, "run": of_run}
        return dict(by_role.get(self.role, ()))


@register_model(View)
class _ViewModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, view: View) -> None:
        header = types.UniTuple(types.float64, len(HEADER) + len(view.shape.kinds))
        members = [("cell", types.CPointer(types.float64)), ("header", header), ("number", types.int64)]
        super().__init__(manager, view, members)

    # A frame is passed as the bare address of the array, so all kernels have the same signature.

    def get_argument_type(self) -> Any:
        return FLOAT.as_pointer() if self.fe_type.role == "frame" else super().get_argument_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        if self.fe_type.role != "frame":
            return super().as_argument(builder, value)
        return builder.gep(builder.extract_value(value, 0), [INT(-self.fe_type.shape.layout.header_size)])

    def from_argument(self, builder: Any, value: Any) -> Any:
        if self.fe_type.role != "frame":
            return super().from_argument(builder, value)
        header_type = self.get_value_type().elements[1]
        header = builder.load(builder.bitcast(value, header_type.as_pointer()))
        cells = builder.gep(value, [INT(self.fe_type.shape.layout.header_size)])
        return cgutils.make_anonymous_struct(builder, [cells, header, INT(0)])


def _scalar_type(kind: str) -> Any:
    return types.Optional(SCALARS[kind[:-1]]) if kind.endswith("?") else SCALARS[kind]


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = View

    def generic_resolve(self, view: View, name: str) -> Any:
        if name in view.fields():
            return types.float64
        if name in view.header():
            return _scalar_type(view.header()[name][1])
        if name in view.constants():
            return SCALARS[type(view.constants()[name]).__name__]
        if name in CHILDREN.get(view.role, ()):
            return View(name, view.shape)
        if (view.shape.digest, view.role, name) in METHODS:
            return types.BoundFunction(_method_template(view, name), view)
        return types.int64 if (view.role, name) == ("arm", "number") else None


def _whole(builder: Any, value: Any, name: str) -> Any:
    return builder.fptosi(builder.extract_value(value, [1, HEADER.index(name)]), INT)


def _cell(builder: Any, value: Any, row: Any) -> Any:
    offset = builder.mul(row, _whole(builder, value, "lanes"))
    return builder.gep(builder.extract_value(value, 0), [offset], inbounds=True)


def _field(builder: Any, view: View, value: Any, row: int) -> Any:
    return _cell(builder, value, builder.mul(INT(row), _whole(builder, value, "k")) if view.role == "arm" else INT(row))


def _tagged(builder: Any, access: Any, view: View, row: int | None = None) -> Any:
    """Mark a load or store as touching only this field. Alias scopes, unlike TBAA, also hold under an `if`."""
    node, layout = builder.module.add_metadata, view.shape.layout
    rows = {"run": range(len(layout.run_fields)), "arm": range(len(layout.arm_fields)), "memory": [None]}
    scopes = {(role, each): node([f"{role} {each}", node(["fields"])]) for role in rows for each in rows[role]}
    access.set_metadata("alias.scope", node([scopes.pop((view.role, row))]))
    access.set_metadata("noalias", node(list(scopes.values())))
    return access


@lower_getattr_generic(View)
def _get(context: Any, builder: Any, view: View, value: Any, name: str) -> Any:
    layout = view.shape.layout
    if (row := view.fields().get(name)) is not None:
        return _tagged(builder, builder.load(_field(builder, view, value, row)), view, row)
    if name in view.header():
        place, kind = view.header()[name]
        stored = builder.extract_value(value, [1, place])
        scalar = SCALARS[kind.rstrip("?")]
        known = context.cast(builder, stored, types.float64, scalar)
        if not kind.endswith("?"):
            return known
        absent = builder.fcmp_unordered("uno", stored, stored)  # None is stored as NaN
        some = context.make_optional_value(builder, scalar, known)
        return builder.select(absent, context.make_optional_none(builder, scalar), some)
    if name in view.constants():
        constant = view.constants()[name]
        return context.get_constant(SCALARS[type(constant).__name__], constant)
    if name == "number":
        return builder.extract_value(value, 2)
    row = INT(len(layout.run_fields) if view.role == "run" else 0)
    if name == "memory":
        row = builder.add(row, builder.mul(_whole(builder, value, "k"), INT(len(layout.arm_fields))))
    return builder.insert_value(value, _cell(builder, value, row), 0)


@lower_setattr_generic(View)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    view, given = signature.args
    if (row := view.fields().get(name)) is None:
        raise TypingError(f"'{name}' cannot be changed. Keep your own values in arm_state or run_state")
    number = context.cast(builder, arguments[1], given, types.float64)
    _tagged(builder, builder.store(number, _field(builder, view, arguments[0], row)), view, row)


@type_callable(operator.getitem)
def _type_item(context: Any) -> Any:
    def typer(view: Any, index: Any) -> Any:
        if isinstance(view, View) and isinstance(index, types.Integer):
            item = View(ITEMS[view.role], view.shape) if view.role in ITEMS else None
            return types.float64 if view.role == "memory" else item
        return None

    return typer


@type_callable(operator.setitem)
def _type_item_store(context: Any) -> Any:
    def typer(view: Any, index: Any, number: Any) -> Any:
        is_memory = isinstance(view, View) and view.role == "memory"
        return types.none if is_memory and isinstance(index, types.Integer) else None

    return typer


def _index(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    view = signature.args[0]
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    if view.shape.checked and view.role != "runs":
        size = _whole(builder, arguments[0], "k" if view.role == "arms" else "slots")
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
            context.call_conv.return_user_exc(builder, IndexError, ())
    return index


@lower_builtin(operator.getitem, View, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    view, value, index = signature.args[0], arguments[0], _index(context, builder, signature, arguments)
    if view.role == "memory":
        return _tagged(builder, builder.load(_cell(builder, value, index)), view)
    if view.role == "runs":
        cell = builder.gep(builder.extract_value(value, 0), [index], inbounds=True)
    else:
        cell = _cell(builder, value, index)
    return builder.insert_value(builder.insert_value(value, cell, 0), index, 2)


@lower_builtin(operator.setitem, View, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cell = _cell(builder, arguments[0], _index(context, builder, signature, arguments))
    _tagged(
        builder,
        builder.store(context.cast(builder, arguments[2], signature.args[2], types.float64), cell),
        signature.args[0],
    )
    return context.get_dummy_value()


@cache
def _method_template(view: View, name: str) -> Any:
    """Lets a view call a compiled function with itself as the first argument."""
    function = types.Dispatcher(METHODS[view.shape.digest, view.role, name])

    class Method(AbstractTemplate):  # type: ignore[misc]
        key = (view.name, name)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return function.get_call_type(self.context, (view, *arguments), keywords).as_method()

    @lower_builtin(Method.key, View, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        implementation = context.get_function(function, signature)
        context.add_linking_libs(implementation.libs)
        return implementation(builder, arguments)

    return Method
