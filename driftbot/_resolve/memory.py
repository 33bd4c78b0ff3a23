"""Answers about environments, kept in this run and on disk for as long as the index says the same."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import msgspec

from driftbot._pins.environment import Environment
from driftbot._resolve.catalog import Catalog
from driftbot._session import Session, side_by_side

T = TypeVar("T")

PAGES_AT_ONCE = 12


class _Stored(msgspec.Struct, Generic[T]):
    """An answer, which holds for as long as these packages have these fingerprints."""

    answer: T
    fingerprints: dict[str, str]


class Memory(Generic[T]):
    """Answers of one kind. `key` has all that they depend on, apart from the environment and the index."""

    def __init__(
        self, session: Session, kind: type[T], key: object, catalog: Callable[[Environment], Catalog]
    ) -> None:
        self._session = session
        self._stored_kind = _Stored[kind]  # type: ignore[valid-type]
        self._key = key
        self._catalog = catalog
        self._known: dict[Environment, _Stored[T]] = {}

    def __getitem__(self, environment: Environment) -> T:
        return self._known[environment].answer

    def __len__(self) -> int:
        return len(self._known)

    def rests_on(self, environment: Environment) -> list[str]:
        """The packages whose pages the answer was made from."""
        return list(self._known[environment].fingerprints)

    def missing(self, environments: Sequence[Environment]) -> list[Environment]:
        """Those that have no answer yet. The pages of their packages are read, side by side."""
        new = [environment for environment in dict.fromkeys(environments) if environment not in self._known]
        stored: dict[Environment, _Stored[T]] = {}
        pages: set[tuple[str, Catalog]] = set()
        for environment in new:
            packages = set(environment.known)
            if found := self._session.store.get((self._key, environment), self._stored_kind):
                stored[environment] = found
                packages.update(found.fingerprints)
            pages.update((package, self._catalog(environment)) for package in packages)
        if pages:
            self._session.progress(f"asking the index about {len(dict(pages))} packages")
        ordered = sorted(pages, key=lambda page: page[0])
        side_by_side(lambda page: page[1].fingerprint(page[0]), ordered, PAGES_AT_ONCE)
        for environment, found in stored.items():
            if found.fingerprints == self._fingerprints(environment, found.fingerprints):
                self._known[environment] = found
        return [environment for environment in new if environment not in self._known]

    def keep(self, environment: Environment, answer: T, rests_on: Iterable[str]) -> None:
        stored = _Stored(answer, self._fingerprints(environment, rests_on))
        self._session.store.put((self._key, environment), stored)
        self._known[environment] = stored

    def _fingerprints(self, environment: Environment, packages: Iterable[str]) -> dict[str, str]:
        catalog = self._catalog(environment)
        return {package: catalog.fingerprint(package) for package in packages}
