"""Teaches Numba the objects of `hooks.state`, so that `arm.mean` in compiled code is one load from the cells.

A view is a pointer to a cell, with a copy of the header. Fields of neighbouring runs lie side by side, and each field
is declared not to overlap any other, so LLVM can turn a loop over runs into vector instructions. Vectors, matrices,
lists and buffers are ordinary Numba arrays over the same memory.
"""

from collections.abc import Callable
from functools import cache, reduce
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, models, register_model
from numba.np.arrayobj import populate_array

from bandit_core.hooks.layout import ALIASES, CLOCK_NAMES, Buffer, Layout, Parameter, slots_of

INT = ir.IntType(64)
FLOAT = ir.DoubleType()
CELL, HEADER, NUMBER = range(3)  # the members of a view
SCALARS = {"float": types.float64, "int": types.int64, "bool": types.boolean}
CHILDREN = {"frame": ("owner", "runs", "steps"), "run": ("arms",)}
SEQUENCES = {"runs": "run", "arms": "arm", "steps": "frame"}  # and their items


class Shape(NamedTuple):
    """All that is fixed when a class is compiled."""

    digest: str
    layout: Layout
    flags: tuple[tuple[str, bool | int | float], ...]  # constants that the class declares
    checked: bool  # whether indices are checked


# Numba pickles types with cached code, so a type holds only a digest and its methods are looked up here.
METHODS: dict[tuple[str, str, str], Callable[..., Any]] = {}


class View(types.Type):  # type: ignore[misc]
    def __init__(self, role: str, shape: Shape) -> None:
        self.role = role
        self.shape = shape
        super().__init__(f"{role}_{shape.digest}")

    def rows(self) -> dict[str, int]:
        """Of its fields."""
        layout = self.shape.layout
        if self.role == "arm":
            return {name: layout.arm_row(name) for name in (*layout.arm_fields, *ALIASES)}
        return {name: row for row, name in enumerate(layout.run_fields)} if self.role == "run" else {}


class SequenceView(View, types.IterableType):  # type: ignore[misc]
    @property
    def item(self) -> View:
        return View(SEQUENCES[self.role], self.shape)

    @property
    def iterator_type(self) -> "ViewIterator":
        return ViewIterator(self)


class ViewIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, sequence: SequenceView) -> None:
        self.sequence = sequence
        super().__init__(f"iterator_{sequence.name}", sequence.item)


@register_model(SequenceView)
@register_model(View)
class _ViewModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, view: View) -> None:
        header = types.UniTuple(types.int64, slots_of(view.shape.layout)[1])
        members = [("cell", types.CPointer(types.float64)), ("header", header), ("number", types.int64)]
        super().__init__(manager, view, members)


@register_model(ViewIterator)
class _IteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, iterator: ViewIterator) -> None:
        members = [("sequence", iterator.sequence), ("next", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)


class KernelFrame(View):
    """A frame as a kernel gets it: the bare address of its header, so that all kernels have the same signature."""

    def __init__(self, shape: Shape) -> None:
        super().__init__("frame", shape)
        self.name = f"kernel_frame_{shape.digest}"


@register_model(KernelFrame)
class _KernelFrameModel(_ViewModel):
    def get_argument_type(self) -> Any:
        return INT.as_pointer()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return builder.inttoptr(builder.extract_value(value, NUMBER), INT.as_pointer())

    def from_argument(self, builder: Any, value: Any) -> Any:
        header = builder.load(builder.bitcast(value, self.get_value_type().elements[HEADER].as_pointer()))
        slots, _ = slots_of(self.fe_type.shape.layout)
        cells = builder.inttoptr(builder.extract_value(header, slots["header", "_cells"]), FLOAT.as_pointer())
        return cgutils.make_anonymous_struct(builder, [cells, header, builder.ptrtoint(value, INT)])


class Cursor(NamedTuple):
    """A view's value while code is being generated for it."""

    context: Any
    builder: Any
    view: View
    value: Any

    @property
    def number(self) -> Any:
        """Of an arm, or a run's lane."""
        return self.builder.extract_value(self.value, NUMBER)

    def place(self, group: str, name: str) -> int:
        return slots_of(self.view.shape.layout)[0][group, name]

    def slot(self, group: str, name: str, further: int = 0) -> Any:
        return self.builder.extract_value(self.value, [HEADER, self.place(group, name) + further])

    def length(self, group: str, name: str, further: int) -> Any:
        fixed = dict(self.view.shape.layout.fixed_lengths).get((group, name))
        return self.slot(group, name, further) if fixed is None else INT(fixed)

    def whole(self, name: str) -> Any:
        return self.slot("header", name)

    def cell(self, rows: Any) -> Any:
        """So many rows below its own."""
        offset = self.builder.mul(rows, self.whole("_lanes"))
        return self.builder.gep(self.builder.extract_value(self.value, CELL), [offset], inbounds=True)

    def field(self, row: int) -> Any:
        return self.cell(self.builder.mul(INT(row), self.whole("k")) if self.view.role == "arm" else INT(row))

    def tagged(self, access: Any, row: int, role: str = "") -> Any:
        """Mark a load or store as touching only this field. Alias scopes, unlike TBAA, also hold under an `if`."""
        node = self.builder.module.add_metadata
        layout = self.view.shape.layout
        counts = {"run": len(layout.run_fields), "arm": len(layout.arm_fields)}
        fields = [(group, each) for group, count in counts.items() for each in range(count)]
        scopes = {(group, each): node([f"{group} {each}", node(["fields"])]) for group, each in fields}
        access.set_metadata("alias.scope", node([scopes.pop((role or self.view.role, row))]))
        access.set_metadata("noalias", node(list(scopes.values())))
        return access

    def store(self) -> Any:
        """Where the vectors and matrices of its run begin."""
        builder = self.builder
        run_fields = self.view.shape.layout.run_fields
        row = run_fields.index("_store_at")
        rows_down = INT(row) if self.view.role == "run" else builder.sub(INT(row - len(run_fields)), self.number)
        start = builder.fptosi(self.tagged(builder.load(self.cell(rows_down)), row, "run"), INT)
        return builder.gep(builder.inttoptr(self.whole("_store"), FLOAT.as_pointer()), [start], inbounds=True)

    def array(self, kind: Any, data: Any, sizes: list[Any]) -> Any:
        """An array that owns nothing."""
        item_bytes = INT(kind.dtype.bitwidth // 8)
        strides = [item_bytes]
        for size in reversed(sizes[1:]):
            strides.insert(0, self.builder.mul(strides[0], size))
        array = self.context.make_array(kind)(self.context, self.builder)
        populate_array(array, self.builder.bitcast(data, array.data.type), sizes, strides, item_bytes, None)
        return array._getvalue()

    def outside_array(self, kind: Any, group: str, name: str) -> Any:
        data = self.builder.inttoptr(self.slot(group, name), FLOAT.as_pointer())
        return self.array(kind, data, [self.slot(group, name, 1 + each) for each in range(kind.ndim)])


class _Attribute(NamedTuple):
    type: Any
    get: Callable[[Cursor], Any]


@cache
def _attributes(view: View) -> dict[str, _Attribute]:
    """Later ones outrank earlier ones, so a class's own names are never hidden by ours."""
    layout = view.shape.layout
    role = view.role
    found = {name: _child(view, name) for name in CHILDREN.get(role, ())}
    if role in ("frame", "run"):
        found |= {name: _whole(name) for name in layout.all_wholes()}
        found |= {name: _real(name) for name in layout.reals}
        found |= {name: _constant(value) for name, value in layout.constants}
    if role == "frame":
        found |= {each.name: _buffer(each) for each in layout.buffers}
    if role == "run":
        found |= {each.name: _own_row(each.name) for each in layout.buffers if each.by_run}
    if role == "owner":
        found |= {name: _constant(value) for name, value in view.shape.flags}
        found |= {each.name: _parameter(each) for each in layout.parameters}
    if role == "arm":
        found["number"] = _Attribute(types.int64, lambda at: at.number)
    if role in ("run", "arm"):
        arrays = layout.arm_arrays if role == "arm" else layout.run_arrays
        found |= {each.name: _own_array(role, each.name, len(each.sizes)) for each in arrays}
    for name, row in view.rows().items():
        found[name] = _whole_field(row) if role == "run" and name in CLOCK_NAMES else _field(row)
    return found


def _child(view: View, name: str) -> _Attribute:
    def get(at: Cursor) -> Any:
        first_row = len(view.shape.layout.run_fields) if name == "arms" else 0
        return at.builder.insert_value(at.value, at.cell(INT(first_row)), CELL)

    return _Attribute((SequenceView if name in SEQUENCES else View)(name, view.shape), get)


def _whole(name: str) -> _Attribute:
    return _Attribute(types.int64, lambda at: at.whole(name))


def _real(name: str) -> _Attribute:
    return _Attribute(types.float64, lambda at: at.builder.bitcast(at.slot("header", name), FLOAT))


def _constant(value: bool | int | float) -> _Attribute:
    kind = SCALARS[type(value).__name__]
    return _Attribute(kind, lambda at: at.context.get_constant(kind, value))


def _field(row: int) -> _Attribute:
    return _Attribute(types.float64, lambda at: at.tagged(at.builder.load(at.field(row)), row))


def _whole_field(row: int) -> _Attribute:
    """A clock that each run keeps for itself."""
    return _Attribute(types.int64, lambda at: at.builder.fptosi(_field(row).get(at), INT))


def _buffer(buffer: Buffer) -> _Attribute:
    kind = types.Array(getattr(types, buffer.kind), buffer.dimensions, "C")
    return _Attribute(kind, lambda at: at.outside_array(kind, "buffer", buffer.name))


def _own_row(name: str) -> _Attribute:
    kind = types.Array(types.float64, 1, "C", readonly=True)

    def get(at: Cursor) -> Any:
        data = at.builder.inttoptr(at.slot("buffer", name), FLOAT.as_pointer())
        length = at.length("buffer", name, 2)
        return at.array(kind, at.builder.gep(data, [at.builder.mul(at.number, length)], inbounds=True), [length])

    return _Attribute(kind, get)


def _own_array(role: str, name: str, dimensions: int) -> _Attribute:
    kind = types.Array(types.float64, dimensions, "C")

    def get(at: Cursor) -> Any:
        sizes = [at.length(role, name, 1 + each) for each in range(dimensions)]
        start = at.slot(role, name)
        if role == "arm":
            start = at.builder.add(start, reduce(at.builder.mul, sizes, at.number))
        return at.array(kind, at.builder.gep(at.store(), [start], inbounds=True), sizes)

    return _Attribute(kind, get)


def _parameter(parameter: Parameter) -> _Attribute:
    kind = SCALARS[parameter.kind]
    if parameter.listed:
        kind = types.Array(kind, 1, "C", readonly=True)

    def get(at: Cursor) -> Any:
        if parameter.listed:
            return at.outside_array(kind, "parameter", parameter.name)
        stored = at.builder.bitcast(at.slot("parameter", parameter.name), FLOAT)
        return at.context.cast(at.builder, stored, types.float64, kind)

    def get_or_none(at: Cursor) -> Any:
        stored = at.slot("parameter", parameter.name)
        if parameter.listed:
            absent = at.builder.icmp_unsigned("==", stored, INT(0))
        else:
            number = at.builder.bitcast(stored, FLOAT)
            absent = at.builder.fcmp_unordered("uno", number, number)
        some = at.context.make_optional_value(at.builder, kind, get(at))
        return at.builder.select(absent, at.context.make_optional_none(at.builder, kind), some)

    return _Attribute(types.Optional(kind), get_or_none) if parameter.optional else _Attribute(kind, get)


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = View

    def generic_resolve(self, view: View, name: str) -> Any:
        if name in _attributes(view):
            return _attributes(view)[name].type
        if (view.shape.digest, view.role, name) in METHODS:
            return types.BoundFunction(_method_template(view, name), view)
        return None


@lower_getattr_generic(View)
def _get(context: Any, builder: Any, view: View, value: Any, name: str) -> Any:
    return _attributes(view)[name].get(Cursor(context, builder, view, value))


@lower_setattr_generic(View)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    view, given = signature.args
    at = Cursor(context, builder, view, arguments[0])
    attribute = _attributes(view)[name]
    if (row := view.rows().get(name)) is not None:
        number = context.cast(builder, arguments[1], given, types.float64)
        at.tagged(builder.store(number, at.field(row)), row)
    elif isinstance(attribute.type, types.Array) and attribute.type.mutable:  # as `arm.v += x` ends by doing
        fill_signature = types.none(attribute.type, given)
        context.compile_internal(builder, _fill, fill_signature, [attribute.get(at), arguments[1]])
    else:
        raise TypingError(f"'{name}' cannot be changed. Keep your own values in arm_state or run_state")


def _fill(array: Any, values: Any) -> None:
    array[:] = values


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
