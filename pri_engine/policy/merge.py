"""Lays each policy file over the one that it extends, remembering where every value was set."""

from dataclasses import dataclass, field, replace
from typing import Any

from pri_engine.attributes import LATER_ATTRIBUTES
from pri_engine.policy.file import FACTORS, PolicyFile
from pri_engine.yamlfile import KeyPath, Place, YamlFile

_ACCUMULATING = ("patterns", "allow")
_ABOUT_THE_CLASS = ("cite", "reason", "secondary_source")


@dataclass
class MergedFiles:
    """The files' values merged, but not yet checked against each other."""

    values: dict[str, Any] = field(default_factory=dict)
    places: dict[KeyPath, Place] = field(default_factory=dict)
    rejected: set[KeyPath] = field(default_factory=set)
    """Values that were given but have been reported as unusable."""

    def _redefine(self, name: str, entry: dict[str, Any]) -> None:
        """A whole definition may be older than the built-in attribute, so it inherits nothing."""
        is_whole = "patterns" in entry and len(entry.get("factors", ())) == len(FACTORS)
        if is_whole and name in LATER_ATTRIBUTES and name not in self.values.get("redefined", ()):
            self.section("attributes").pop(name, None)
            self.places = {p: at for p, at in self.places.items() if p[:2] != ("attributes", name)}
            self.values.setdefault("redefined", []).append(name)

    def section(self, name: str) -> dict[str, Any]:
        section: dict[str, Any] = self.values.get(name, {})
        return section

    def names(self, section: str) -> list[str]:
        """Defined names, and those whose definition has an error of its own."""
        broken = [str(path[1]) for path in self.rejected if len(path) == 2 and path[0] == section]
        return [*self.section(section), *sorted(broken)]

    def add(self, document: YamlFile[PolicyFile], shown_as: str) -> None:
        assert document.model is not None
        own = document.model.model_dump(by_alias=True, exclude_none=True)
        places = {path: replace(at, file=shown_as) for path, at in document.places.items()}
        self._forget_what_no_longer_holds(own)
        self._overlay(self.values, own, (), places)
        self.rejected |= document.rejected

    def _forget_what_no_longer_holds(self, own: dict[str, Any]) -> None:
        for key in ("name", "description"):
            self._forget(self.values, (key,))
        if 0 in own.get("levels", {}).values():
            self._forget(self.values, ("levels",))
        for name, entry in own.get("attributes", {}).items():
            self._redefine(name, entry)
            inherited = self.section("attributes").get(name, {})
            # The old citation would otherwise stand beside a class that it does not support.
            if entry.get("class") not in (None, inherited.get("class")):
                for key in _ABOUT_THE_CLASS:
                    self._forget(inherited, ("attributes", name, key))

    def _forget(self, holder: dict[str, Any], path: KeyPath) -> None:
        holder.pop(str(path[-1]), None)
        self.places.pop(path, None)

    def _overlay(
        self, under: dict[str, Any], over: dict[str, Any], at: KeyPath, places: dict[KeyPath, Place]
    ) -> None:
        for key, value in over.items():
            path = (*at, key)
            if path in places:
                self.places[path] = places[path]
            if isinstance(value, dict):
                self._overlay(under.setdefault(key, {}), value, path, places)
            elif isinstance(value, list):
                kept = under.get(key, []) if key in _ACCUMULATING else []
                under[key] = kept + value
                for index, member in enumerate(value):
                    for rest in [(), *((k,) for k in member if isinstance(member, dict))]:
                        self.places[(*path, len(kept) + index, *rest)] = places[*path, index, *rest]
            else:
                under[key] = value
