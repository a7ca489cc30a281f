"""Give the installed code one name, so that the dashboard and the library share their modules.

The pages say `from core... import`, which is right in a clone. Installed, the same files are `foldwise.core`. Loaded
under both names they would be two sets of classes, and a cache or a pickle of one would fail in the other.
"""

from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from typing_extensions import override


class CoreAlias(MetaPathFinder, Loader):
    """In `sys.meta_path`, this answers an import of `core.x` with the module `foldwise.core.x`."""

    @override
    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        """Claim `core` and the modules inside it, and leave all others to Python."""
        if fullname.partition(".")[0] == "core":
            return ModuleSpec(fullname, self)
        return None

    @override
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """Return the module under its installed name."""
        module = import_module(f"foldwise.{spec.name}")
        spec.loader_state = module.__spec__
        return module

    @override
    def exec_module(self, module: ModuleType) -> None:
        """Give the module its own spec back, which Python has just replaced with the alias's."""
        assert module.__spec__ is not None
        module.__spec__ = module.__spec__.loader_state
