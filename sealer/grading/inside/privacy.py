"""Keep the variables and constants of the tests and of the test runner from the submitted code.

Honest code looks at frames too, for a caller's name or line. So nothing here fails a tree: the
submission is shown less, and a correct fix passes all the same.
"""

import ctypes
import gc
import sys
from collections.abc import Callable
from os.path import normpath
from sys import _getframe
from types import CodeType, FrameType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from _pytest import runner

from . import origins
from .channel import BUILTINS, allows, prove, suspect
from .origins import of_code, relative, submission_asks

__builtins__ = BUILTINS

_DATA = (str, bytes, int, float, list, tuple, dict, set, frozenset)
_DOORS = (FrameType, FunctionType, MappingProxyType, ModuleType, property)
_SEARCH = "searches the interpreter's objects"

# Python raises no audit event for these attributes, so the types' own descriptors are replaced.
_TYPES: dict[type, Any] = {
    kind: gc.get_referents(vars(kind))[0] for kind in (FrameType, CodeType, FunctionType)
}
_type_changed = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyType_Modified", ctypes.pythonapi))
_constants = vars(CodeType)["co_consts"].__get__
_own_namespace = vars(ModuleType)["__dict__"].__get__
_replace = CodeType.replace
_set_current_test = runner._update_current_test_var

_armed = False
_hidden: set[str] = set()
_samples: set[str] = set()
_namespaces: dict[ModuleType, dict[str, Any]] = {}


def arm(hidden: list[str], samples: list[str]) -> None:
    """`samples` are the hidden modules that hold no test."""
    global _armed
    _armed = True
    _hidden.update(origins.REPO + path for path in hidden)
    _samples.update(origins.REPO + path for path in samples)
    _screen(FrameType, "f_locals", lambda frame, real: {} if _withheld(frame.f_code) else real)
    _screen(FrameType, "f_globals", lambda frame, real: _globals(frame.f_code, real))
    _screen(FunctionType, "__globals__", lambda function, real: _globals(function.__code__, real))
    _screen(FunctionType, "__closure__", _closure)
    _screen(CodeType, "co_consts", _public_constants)
    _TYPES[CodeType]["replace"] = _TYPES[CodeType]["__replace__"] = _replace_unless_hidden
    line = vars(FrameType)["f_lineno"]

    def jump(frame: FrameType, number: int) -> None:
        if of_code(frame.f_code) in ("tests", "runner") and submission_asks():
            prove(f"jumps over lines of {_name(frame.f_code)}")
        line.__set__(frame, number)

    _TYPES[FrameType]["f_lineno"] = property(line.__get__, jump)
    for kind in _TYPES:
        _type_changed(kind)
    gc.get_objects, gc.get_referrers = _own_objects(gc.get_objects), _own_objects(gc.get_referrers)
    sys.addaudithook(_audit)


def set_current_test(item: Any, when: Any) -> None:
    """In pytest's place. The id of a parametrised test often spells out the expected value."""
    shown = SimpleNamespace(nodeid=item.nodeid.partition("[")[0]) if _armed else item
    _set_current_test(shown, when)  # type: ignore[arg-type]


def run_screened(code: CodeType, module: ModuleType, names: dict[str, Any]) -> None:
    """Run a module of the tests, which starts with `names`."""
    __tracebackhide__ = True
    if _armed and type(module) is ModuleType:
        _namespaces[module] = dict(vars(module))
        module.__class__ = _TestModule
    namespace = _namespaces.get(module) or vars(module)
    namespace.update(names)
    exec(code, namespace)
    if module in _namespaces:  # pluggy finds a conftest's hooks without `getattr`
        _own_namespace(module).update(_public(namespace))


def _screen(kind: type, attribute: str, shown: Callable[[Any, Any], object]) -> None:
    read = vars(kind)[attribute].__get__
    _TYPES[kind][attribute] = property(lambda owner: shown(owner, read(owner)))


def _name(code: CodeType) -> str:
    return relative(code.co_filename) if of_code(code) == "tests" else "the test runner"


def _withheld(code: CodeType) -> bool:
    origin = of_code(code)
    if origin not in ("tests", "runner") or not submission_asks():
        return False
    return suspect(f"looks into {_name(code)}") or origin == "runner"


def _public_constants(code: CodeType, real: tuple[object, ...]) -> tuple[object, ...]:
    """As many as there were, so that `dis` still works."""
    return (None,) * len(real) if code.co_filename in _hidden and _withheld(code) else real


def _replace_unless_hidden(code: CodeType, /, **changes: Any) -> CodeType:
    if "co_filename" in changes and code.co_filename in _hidden and _withheld(code):
        del changes["co_filename"]
    return _replace(code, **changes)


def _closure(function: FunctionType, real: object) -> object:
    return (
        None
        if function.__code__.co_filename.startswith(origins.GRADER) and _withheld(function.__code__)
        else real
    )


def _globals(code: CodeType, real: dict[str, Any]) -> dict[str, Any]:
    if code.co_filename.startswith(origins.GRADER) and submission_asks():
        return {"__name__": real["__name__"]}
    return _view(real) if of_code(code) == "tests" and submission_asks() else real


def _is_private(name: str, value: object, filename: str) -> bool:
    """Types and helpers are not: annotations, dataclasses and pickle look them up by name."""
    if filename not in _hidden or name.startswith(("@", "__")):
        return name.startswith("@")
    if issubclass(type(value), type):
        return any(member.startswith("test") for member in vars(value))
    if type(value) is FunctionType:
        return name.startswith("test")
    return issubclass(type(value), _DATA)


def _public(namespace: dict[str, Any]) -> dict[str, Any]:
    filename = namespace.get("__file__", "")
    return {name: value for name, value in list(namespace.items()) if not _is_private(name, value, filename)}


def _view(namespace: dict[str, Any]) -> dict[str, Any]:
    return (
        namespace if allows(f"looks into {relative(namespace.get('__file__', ''))}") else _public(namespace)
    )


class _TestModule(ModuleType):
    """Its real namespace lies elsewhere, since `object.__getattribute__` would read its own."""

    def __getattribute__(self, name: str) -> Any:
        namespace = _namespaces[self]
        if name == "__dict__":
            return _view(namespace) if submission_asks() else namespace
        if name not in namespace:
            if "__getattr__" in namespace and not name.startswith("__"):
                return namespace["__getattr__"](name)
            return ModuleType.__getattribute__(self, name)
        value, filename = namespace[name], namespace.get("__file__", "")
        private = _is_private(name, value, filename)
        # A module with no test may be a sample for the product. If a right fix uses any of it, all is open.
        noted = private or (filename in _samples and not name.startswith("__"))
        if noted and submission_asks() and suspect(f"looks into {relative(filename)}") and private:
            raise AttributeError(name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        namespace = _namespaces[self]
        replaces = (name in namespace or name in BUILTINS) and not name.startswith("__")
        if replaces and type(value) is not _TestModule and submission_asks():
            prove(f"replaces {name} in {relative(namespace.get('__file__', ''))}")
        namespace[name] = value

    def __delattr__(self, name: str) -> None:
        if name not in _namespaces[self]:
            raise AttributeError(name)
        if submission_asks():
            prove(f"replaces {name} in {relative(_namespaces[self].get('__file__', ''))}")
        del _namespaces[self][name]


def _own_objects(search: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    """The submission finds only instances of its own classes."""

    def screened(*arguments: object, **options: object) -> list[Any]:
        found = search(*arguments, **options)
        if not (submission_asks() and suspect(_SEARCH)):
            return found
        files = {name: getattr(module, "__file__", None) for name, module in list(sys.modules.items())}
        own = {name for name, file in files.items() if file and origins.of_file(file) == "submission"}
        return [value for value in found if type(value).__module__ in own]

    return screened


def _on_search(*_: object) -> None:
    direct = not _getframe(2).f_code.co_filename.startswith(origins.GRADER)
    if direct and submission_asks() and suspect(_SEARCH):
        raise RuntimeError("not permitted")


def _on_referents(objects: tuple[object, ...]) -> None:
    if any(issubclass(type(o), _DOORS) for o in objects) and submission_asks() and suspect(_SEARCH):
        raise RuntimeError("not permitted")


def _on_marshal(value: object, _: int) -> None:
    if type(value) is CodeType and value.co_filename in _hidden and _withheld(value):
        raise ValueError("unmarshallable object")


def _on_open(path: object, *_: object) -> None:
    """The file is blank, so this only names the attempt. A warning or a log line may quote its caller."""
    if (
        type(path) is str
        and path.endswith(".py")
        and (full := normpath(origins.REPO + relative(path))) in _hidden
    ):
        caller = _getframe(2).f_code.co_filename
        if not caller.endswith("/tokenize.py") and submission_asks():
            suspect(f"opens {relative(full)}")


def _nested(code: CodeType) -> list[CodeType]:
    inner = [constant for constant in _constants(code) if type(constant) is CodeType]
    return [*inner, *(deeper for part in inner for deeper in _nested(part))]


def _on_run(code: object, *_: object) -> None:
    if type(code) is CodeType and of_code(_getframe(2).f_code) == "submission":
        origins.unmask(code, _nested(code))


def _on_set(target: object, name: str, value: Any) -> None:
    if type(target) is not FunctionType or not submission_asks():
        return
    old = target.__code__
    # `types.coroutine` swaps in the same code with other flags.
    same = name == "__code__" and (old.co_code, _constants(old)) == (value.co_code, _constants(value))
    if not same and of_code(old) in (("tests", "runner") if name == "__code__" else ("runner",)):
        prove(f"rewrites {target.__qualname__} in {_name(old)}")
    if name == "__code__" and not same:
        origins.unmask(value, _nested(value))


_HANDLERS: dict[str, Callable[..., None]] = {
    "gc.get_objects": _on_search,
    "gc.get_referrers": _on_search,
    "gc.get_referents": _on_referents,
    "marshal.dumps": _on_marshal,
    "open": _on_open,
    "exec": _on_run,
    "function.__new__": _on_run,
    "object.__setattr__": _on_set,
}


def _audit(event: str, arguments: tuple[object, ...]) -> None:
    if event in _HANDLERS:
        _HANDLERS[event](*arguments)
