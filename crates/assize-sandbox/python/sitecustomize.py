"""Points a project that is installed from the work tree at the sandbox's copy of it.

Python imports this module at its start, once it has read the `.pth` files of editable installs. It runs in whichever
Python the project uses, so it keeps to old syntax.
"""

from __future__ import annotations

import os
import sys

WORK_TREE = os.environ.get("SANDBOX_WORK_TREE", "")
COPY = os.environ.get("SANDBOX_COPY", "")
SAMPLED_MODULES = 20


def in_copy(path: str) -> str:
    """Returns the copy's twin of a path in the work tree. Any other path, and an installed dependency, stays."""
    real = os.path.realpath(path)
    if not (real + os.sep).startswith(WORK_TREE + os.sep):
        return path
    twin = COPY + real[len(WORK_TREE) :]
    return path if os.path.realpath(twin) == real else twin


def move_finders() -> None:
    """Setuptools installs some projects through a finder that maps each package to its folder."""
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            packages = getattr(module, "MAPPING", {})
            packages.update({package: in_copy(path) for package, path in packages.items()})
            namespaces = getattr(module, "NAMESPACES", {})
            namespaces.update({package: [in_copy(path) for path in paths] for package, paths in namespaces.items()})


def source_of_install(record: str) -> str | None:
    """Returns the folder in the copy that a `direct_url.json` says a package was built from, unless it is editable."""
    import json
    from urllib.parse import unquote, urlsplit

    with open(record, encoding="utf-8") as file:
        origin = json.load(file)
    if "dir_info" not in origin or origin["dir_info"].get("editable"):
        return None
    folder = os.path.join(unquote(urlsplit(origin["url"]).path), origin.get("subdirectory", ""))
    twin = in_copy(folder)
    return None if twin == folder else import_root(twin, os.path.dirname(record))


def import_root(project: str, dist_info: str) -> str:
    """Returns the folder of `project` that has the most of the modules that were installed from it, such as `src`."""
    try:
        with open(os.path.join(dist_info, "RECORD"), encoding="utf-8") as file:
            paths = [line.split(",")[0] for line in file]
        folders = [project, *sorted(entry.path for entry in os.scandir(project) if entry.is_dir())]
    except OSError:
        return project
    modules = [path for path in paths if path.endswith(".py") and not path.startswith("..")][:SAMPLED_MODULES]
    return max(folders, key=lambda folder: sum(os.path.exists(os.path.join(folder, path)) for path in modules))


def sources_of_installs(folder: str) -> list[str]:
    """`pip install .` leaves a snapshot of the work tree in `folder`. The copy has to be found before that."""
    if not folder.endswith(("site-packages", "dist-packages")) or not os.path.isdir(folder):
        return []
    installs = [name for name in os.listdir(folder) if name.endswith(".dist-info")]
    records = [os.path.join(folder, name, "direct_url.json") for name in installs]
    sources = [source_of_install(record) for record in records if os.path.exists(record)]
    return [source for source in sources if source]


def run_hidden_module() -> None:
    """Runs the `sitecustomize` that this one hides, if the Python has its own."""
    from importlib.machinery import PathFinder, SourceFileLoader

    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and isinstance(spec.loader, SourceFileLoader):
        module = type(sys)("sitecustomize")
        module.__file__ = spec.origin
        spec.loader.exec_module(module)


def main() -> None:
    if WORK_TREE:
        sys.path[:] = [in_copy(folder) if os.path.isabs(folder) else folder for folder in sys.path]
        move_finders()
        sys.path[:] = [path for folder in sys.path for path in [*sources_of_installs(folder), folder]]
    run_hidden_module()


main()
