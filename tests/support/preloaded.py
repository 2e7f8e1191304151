"""What a server would import and build in its first turn. The process that `forking` forks from imports this."""

import gc
import importlib
import pkgutil
from contextlib import suppress

from pydantic import BaseModel

import pillion

_LIBRARIES = (
    "anyio._backends._asyncio",
    "genai_prices.data",
    "httpcore",
    "openai.resources.chat",
    "psutil",
    "pytest",
    "rapidfuzz.distance",
    "support.forking",
    "tree_sitter_bash",
    "truststore",
)
_NOT_IN_A_SERVER = ("__main__", "_exec", ".worker", "sandbox.job")

gc.disable()
for name in _LIBRARIES:
    importlib.import_module(name)
for module in pkgutil.walk_packages(pillion.__path__, "pillion."):
    if not any(part in module.name for part in _NOT_IN_A_SERVER):
        with suppress(ImportError):  # it needs an extra, or another system
            importlib.import_module(module.name)


def _build(shape):
    for each in shape.__subclasses__():
        if each.__module__.startswith("pillion."):
            each.model_rebuild(raise_errors=False)
        _build(each)


_build(BaseModel)
gc.freeze()
