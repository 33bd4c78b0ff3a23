"""What history is read from, and how a checkout offers it."""

from collections.abc import Callable, Collection
from typing import Protocol, TypeVar

from driftbot._git.checkout import Checkout
from driftbot._git.objects import GitObjects
from driftbot._util.errors import ReadError

T = TypeVar("T")


class CommitSource(Protocol):
    """The commits behind one tip. Any method may raise `ReadError`."""

    @property
    def name(self) -> str:
        """What tells it from other sources in the store."""

    @property
    def has_fixed_depth(self) -> bool:
        """Whether what lies behind its edge today will be out of reach on later runs too."""

    def tip(self) -> str | None:
        """None if there is no commit."""

    def prefix(self) -> str:
        """The folder that the caller's paths start from, such as `docs/`. It is empty for the top."""

    def use(self, work: Callable[[GitObjects], T]) -> T:
        """Do work that reads commits and trees."""

    def deepen(self) -> bool:
        """Get older commits. False if no more can be had."""

    def sizes(self, shas: Collection[str]) -> dict[str, int]:
        """Get these blobs, all in one go, and give their sizes."""

    def contents(self, shas: Collection[str]) -> dict[str, bytes]:
        """The blobs themselves."""


class CheckoutCommits:
    """What a working tree's own repository holds. The network is never used."""

    has_fixed_depth = False

    def __init__(self, checkout: Checkout) -> None:
        self.name = str(checkout.root)
        self._checkout = checkout

    def tip(self) -> str | None:
        return self._checkout.commit()

    def prefix(self) -> str:
        return self._checkout.prefix()

    def use(self, work: Callable[[GitObjects], T]) -> T:
        return work(self._checkout.objects)

    def deepen(self) -> bool:
        return False

    def sizes(self, shas: Collection[str]) -> dict[str, int]:
        sizes = self._checkout.objects.sizes(shas)
        if len(sizes) < len(shas):
            raise ReadError("the clone lacks earlier versions of its files")
        return sizes

    def contents(self, shas: Collection[str]) -> dict[str, bytes]:
        return self._checkout.objects.contents(self.sizes(shas))
