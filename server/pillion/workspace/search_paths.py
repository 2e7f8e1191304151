"""The folders in which instructions, skills, commands, hooks and MCP servers are looked for."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from pillion.domain.reports.library import Origin
from pillion.workspace.project_files import existing
from pillion.workspace.workspace import Workspace


@dataclass(frozen=True)
class SearchPath:
    """One folder to look in. If `within` is set, a file there is read only when its links stay inside `within`."""

    folder: Path
    origin: Origin
    within: Path | None = None


@dataclass(frozen=True)
class SearchPaths:
    """The project's folders, the user's and those of plugins. `own` is the folder of Pillion's config."""

    workspace: Workspace
    home: Path
    own: Path
    disabled_plugins: Callable[[], Collection[str]]

    def project(self) -> list[SearchPath]:
        """The folders from the repository's root down to each working folder."""
        paths: dict[Path, SearchPath] = {}
        for root in self.workspace.roots:
            way = [root] if existing(root, ".git") else [root, *root.parents]
            depth = next((at for at, folder in enumerate(way) if existing(folder, ".git")), 0)
            paths |= {folder: SearchPath(folder, "project", way[depth]) for folder in way[depth::-1]}
        return list(paths.values())

    def installed_plugins(self) -> list[Path]:
        return sorted(path for each in existing(self.own, "plugins") for path in each.glob("[!.]*") if path.is_dir())

    def plugins(self) -> list[SearchPath]:
        enabled = (path for path in self.installed_plugins() if path.name not in self.disabled_plugins())
        return [SearchPath(path, "plugin", path.resolve()) for path in enabled]

    def plugin_variables(self, place: SearchPath) -> dict[str, str]:
        """The variables through which a plugin's files name its folder, and one for data that outlasts it."""
        if place.origin != "plugin" or place.within is None:
            return {}
        data = self.own / "plugin-data" / place.within.name
        return {"CLAUDE_PLUGIN_ROOT": str(place.within), "CLAUDE_PLUGIN_DATA": str(data)}
