"""Marks functions and methods for compilation. Numba's private options live here alone."""

import inspect
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import (
    builtin_registry,
    infer_getattr,
    make_overload_method_template,
)
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

ENABLED = not numba.config.DISABLE_JIT

# Without reference counting, kernels cannot allocate or return arrays, and run faster.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INNER = {**OPTIONS, "nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

_methods: dict[str, dict[type, Any]] = {}
_resolvers: dict[str, Callable[..., Any]] = {}

# Numba passes `self` to a method only if its type is true, which one with no fields would not be.
types.BaseNamedTuple.__bool__ = lambda self: True


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """Compiled when another kernel calls it, and plain Python when Python does."""

    def __call__(self, *args: Any) -> Any:
        return self.py_func(*args)


class _Draft(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's LLVM code, left raw until a whole program is linked.

    Numba would optimise and assemble each function, and again within every caller, to no purpose.
    """

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        module, libraries = self._final_module.clone(), [self]
        own = {function.name for function in module.functions if not function.is_declaration}
        for library in libraries:
            if isinstance(library, _Draft):
                libraries += [
                    it for it in dict.fromkeys(library._linking_libraries) if it not in libraries
                ]
        for library in sorted(libraries[1:], key=lambda it: not isinstance(it, _Draft)):
            raw = isinstance(library, _Draft)
            code = library._final_module if raw else library._get_module_for_linking()
            module.link_in(code, preserve=True)
        for function in module.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr" if function.name in own else "internal"
        return module

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """A linked program. Numba's first pass, to prune reference counts, would double its cost."""

    def _optimize_final_module(self) -> None:
        # A shared name could bind to another program's function, compiled with other constants.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class ProgramCompiler(Compiler):  # type: ignore[misc]
    library: type = _Whole

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _DraftCompiler(ProgramCompiler):
    library = _Draft


def kernel(function: Function) -> Function:
    """Make `function` callable from compiled code."""
    return _kernel(function)


def inline(function: Function) -> Function:
    """Like `kernel`, but always inlined: for small functions that take large tuples."""
    return _kernel(function, forceinline=True)


def routine(function: Function) -> Function:
    """Like `kernel`, for a large function: a kernel inherits the inlining of its first caller."""
    return _kernel(function, forceinline=False)


def macro(function: Function) -> Function:
    """Like `inline`, but pasted in before typing: the only way to return records uncopied."""
    return _kernel(function, inline="always")


def compiles_to(implementation: Callable[..., Any]) -> Callable[[Function], Function]:
    """For a function whose Python cannot be compiled: kernels get `implementation` in its place."""

    def register(function: Function) -> Function:
        options = {**OPTIONS, "forceinline": True}
        overload(function, jit_options=options, strict=False)(lambda *kinds: implementation)
        return function

    return register


def _kernel(function: Function, **options: object) -> Function:
    if not ENABLED:
        return function
    options = {**_INNER, **options}
    return cast("Function", Kernel(function, targetoptions=options, pipeline_class=_DraftCompiler))


@inline
def natural(index: int) -> int:
    """`index`, which is not negative. Knowing that saves Numba three instructions at each use."""
    return index & (2**62 - 1)


def compiled(cls: Class) -> Class:
    """Let compiled code use this NamedTuple and call its public methods."""
    cls.__name__ = f"{cls.__module__}.{cls.__qualname__}"  # Numba confuses classes of one name
    for name, method in public_methods(cls).items():
        if name not in _methods:
            _dispatch_by_class(name, _methods.setdefault(name, {}))
        _methods[name][cls] = inline(method)
    return cls


def is_compiled(value: object) -> bool:
    return any(type(value) in by_class for by_class in _methods.values())


def public_methods(cls: type) -> dict[str, Callable[..., Any]]:
    members = vars(cls).items()
    return {name: it for name, it in members if inspect.isfunction(it) and name[0] != "_"}


def overloads() -> dict[int, list[Any]]:
    """The templates that `overload` has made, by the id of the function that they stand in for."""
    found: dict[int, list[Any]] = {}
    for function, kind in builtin_registry.globals:
        for template in getattr(kind, "templates", ()):
            if hasattr(template, "_overload_func"):
                found.setdefault(id(function), []).append(template)
    return found


def forget(parts: list[Any]) -> None:
    """Drop what Numba has made of these functions and classes: it froze the constants of the time.

    A function must come after those that it calls.
    """
    templates = overloads()
    for part in parts:
        overloaded = [part]
        if isinstance(part, CPUDispatcher):
            part._compiler._failed_cache.clear()
            if isinstance(part, Kernel):
                part._reset_overloads()
            else:
                part.recompile()  # a user's own `njit`, which Python may call too
        elif any(part in by_class for by_class in _methods.values()):
            overloaded = [_resolvers[name] for name in public_methods(compiled(part))]
        for function in overloaded:
            for template in templates.get(id(function), ()):
                template._impl_cache.clear()


def _dispatch_by_class(name: str, by_class: dict[type, Any]) -> None:
    def resolve(self: Any, *args: Any) -> Any:
        method = by_class.get(self.instance_class)
        return None if method is None else lambda self, *args: method(self, *args)

    resolve.__annotations__.clear()  # Numba wants both signatures alike, annotations included
    options = {**OPTIONS, "forceinline": True, "pipeline_class": _DraftCompiler}
    usual: Any = make_overload_method_template(types.BaseNamedTuple, name, resolve, inline="never")

    class OwnClassesOnly(usual):  # type: ignore[misc]
        """Or the method would hide a field of that name in every other NamedTuple."""

        def _resolve(self, kind: Any, attribute: str) -> Any:
            return super()._resolve(kind, attribute) if kind.instance_class in by_class else None

    infer_getattr(OwnClassesOnly)
    overload(resolve, jit_options=options)(resolve)
    _resolvers[name] = resolve
