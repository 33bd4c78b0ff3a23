"""A checkout's submodules, with the repositories that they come from."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from driftbot._config.repos import name_of_remote
from driftbot._evidence.comments.addresses import FileAddress
from driftbot._git.checkout import Checkout
from driftbot._util.names import is_slug


class Submodule(NamedTuple):
    """Its folder in the checkout, and its repository as a config names it."""

    path: str
    repo: str


def submodules_of(checkout: Checkout, own_repo: str | None, server_url: str) -> list[Submodule]:
    found = []
    for path, url in checkout.submodule_urls().items():
        if not url.startswith(("./", "../")):
            found.append(Submodule(path, name_of_remote(url, server_url)))
        elif own_repo and is_slug(own_repo):
            # git takes such an address as relative to the superproject's own.
            repo = posixpath.normpath(posixpath.join(own_repo, url)).removesuffix(".git")
            found += [Submodule(path, repo)] if is_slug(repo) else []
    return found


def address_in_submodule(path: str, submodules: Sequence[Submodule]) -> FileAddress | None:
    """The file in a submodule that a path from the checkout's root leads to."""
    for submodule in submodules:
        if path.startswith(f"{submodule.path}/"):
            return FileAddress(submodule.repo, None, path.removeprefix(f"{submodule.path}/"))
    return None
