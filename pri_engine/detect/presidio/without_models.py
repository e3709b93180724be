"""Imports Presidio without the parts that run a model.

`import presidio_analyzer` also imports spaCy, and PyTorch and Transformers wherever they are
installed: seven seconds and half a gigabyte, for pattern recognizers that use none of it.
"""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from threading import Lock
from types import ModuleType

_PACKAGE = "presidio_analyzer"
_LEFT_OUT = tuple(
    f"{_PACKAGE}.{part}"
    for part in (
        "nlp_engine",
        "llm_utils",
        "predefined_recognizers.ner",
        "predefined_recognizers.nlp_engine_recognizers",
        "predefined_recognizers.third_party",
        "predefined_recognizers.generic.url_recognizer",  # its patterns take 0.3 s to compile
    )
)
_importing = Lock()


class _EmptyModule(ModuleType):
    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return type(name, (), {})


class _LeaveOut(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_left_out = fullname.startswith(_LEFT_OUT)
        return ModuleSpec(fullname, self, is_package=True) if is_left_out else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _EmptyModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is nothing to run."""


@cache
def import_presidio() -> ModuleType:
    """The program's own `presidio_analyzer` if it has one. A later import gets a whole one."""
    with _importing:
        if _PACKAGE in sys.modules:
            return import_module(_PACKAGE)
        sys.meta_path.insert(0, finder := _LeaveOut())
        try:
            return import_module(_PACKAGE)
        finally:
            sys.meta_path.remove(finder)
            for name in [name for name in list(sys.modules) if name.partition(".")[0] == _PACKAGE]:
                del sys.modules[name]
