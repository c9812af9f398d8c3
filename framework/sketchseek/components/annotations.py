"""Read the annotation of a constructor's parameter, however its names were imported."""

import ast
import inspect
import sys
from annotationlib import Format, get_annotations
from types import SimpleNamespace
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin, get_type_hints


def annotation(cls: type[Any], name: str) -> Any:
    """With aliases spelled out. Raises ``NameError`` or ``ImportError`` if it cannot be known."""
    maker = next(base for base in cls.__mro__ if "__init__" in vars(base))
    has_fields = vars(maker).keys() & {"__attrs_attrs__", "__dataclass_fields__"}
    for owner in (*(maker.__mro__ if has_fields else ()), cls.__init__):
        try:
            written = get_annotations(owner)
        except NameError:  # it may be another parameter's
            written = get_annotations(owner, format=Format.STRING)
        if name in written:
            return _evaluated(written[name], sys.modules.get(owner.__module__))
    return Any


def _evaluated(written: Any, module: Any) -> Any:
    holder, scope = SimpleNamespace(__annotations__={"": written}), getattr(module, "__dict__", {})
    while True:
        try:
            return _unaliased(get_type_hints(holder, scope, include_extras=True)[""])
        except NameError as error:
            if error.name in scope or not (statement := _import_of(error.name, module)):
                raise
            exec(statement, scope)


def _import_of(name: str | None, module: Any) -> str | None:
    """The statement by which a module imports a name only for its type checker."""
    try:
        tree = ast.parse(inspect.getsource(module))
    except OSError, TypeError:
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [a for a in node.names if (a.asname or a.name.split(".")[0]) == name]
            if node.names:
                return ast.unparse(node)
    return None


def _unaliased(hint: Any, inside: tuple[Any, ...] = ()) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(hint, TypeAliasType) and hint not in inside:
        return _unaliased(hint.__value__, (*inside, hint))
    if origin is Annotated:
        return Annotated[_unaliased(arguments[0], inside), *arguments[1:]]
    plain = tuple(_unaliased(argument, inside) for argument in arguments)
    return hint if origin is Literal or plain == arguments else origin[plain]
