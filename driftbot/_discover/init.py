"""Writes a checkout's first config."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from driftbot._discover.config_text import config_text
from driftbot._discover.drafts import Choices, Drafter
from driftbot._discover.inventory import Inventory, PinKind
from driftbot._git.checkout import Checkout
from driftbot._session import Session
from driftbot._util.errors import UsageError, WriteError
from driftbot._util.names import inside_path
from driftbot._util.safe_text import explain
from driftbot._util.words import counted, listed
from driftbot._watcher.config_source import DEFAULT_PATHS, ConfigSource


def write_config(session: Session, path: Path | None, choices: Choices) -> str:
    """Write the config of the checkout that holds the current folder, and return a summary for the user."""
    settings = session.settings
    top = Checkout(Path(), settings.git_timeout).top()
    if top is None:
        raise UsageError("`init` must be run inside a git checkout")
    path = _free_path(path, top)
    choices = replace(choices, files=[_from_top(file, top) for file in choices.files])
    drafter = Drafter(session, Checkout(top, settings.git_timeout), choices, datetime.now(UTC).date())
    watches, proposals = drafter.watches(folder=os.path.relpath(top, path.absolute().parent))
    data = config_text(watches, proposals).encode()
    # A config that `validate` would refuse is never written.
    ConfigSource(str(path)).parse(data, settings.server_url)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror}") from None
    return _summary(path, top, drafter.notes, drafter.inventory)


def _free_path(given: Path | None, top: Path) -> Path:
    paths = [given] if given else [Path(os.path.relpath(Path(top, name))) for name in DEFAULT_PATHS]
    for path in paths:
        if os.path.lexists(path):
            raise UsageError(
                f"{path} exists already, and `init` never overwrites a config; "
                "give --config NEW.toml, and copy over the watches that you want"
            )
    return paths[0]


def _from_top(file: str, top: Path) -> str:
    path = inside_path(os.path.relpath(file, top))
    if not path:
        raise UsageError("--file must name a file inside this checkout")
    return path


def _summary(path: Path, top: Path, notes: Sequence[str], inventory: Inventory) -> str:
    lines = [f"Wrote {path}. Guessed:"]
    lines += [f"  - {explain(note)}" for note in notes]
    if found := [counted(len(pins), f"{kind} pin") for kind in PinKind if (pins := inventory.of_kind(kind))]:
        lines.append(f"The checkout's comments speak of {listed(found)}; `driftbot scan --all` lists them.")
    lines.append(
        "A pin is edited only once it has a policy, or a Source or Until comment. "
        "The config's comments suggest settings."
    )
    # The working tree can be read without a token, even where the repository is private or not yet pushed.
    command = f"driftbot plan --checkout {shlex.quote(os.path.relpath(top))}"
    if path not in DEFAULT_PATHS:
        command += f" --config {shlex.quote(str(path))}"
    lines.append(f"Next: {command}")
    return "\n".join(lines)
