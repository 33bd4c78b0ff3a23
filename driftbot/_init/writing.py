"""Writes a checkout's first config."""

import os
import shlex
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from driftbot._config.load import parse_config
from driftbot._git.checkout import Checkout
from driftbot._init.auto_watch import auto_watch_text
from driftbot._init.config_text import config_text
from driftbot._init.file_watches import file_watches
from driftbot._init.repository import CheckoutFacts, Choices
from driftbot._session import Session
from driftbot._util.errors import UsageError, WriteError
from driftbot._util.names import inside_path
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._watcher.config_source import DEFAULT_PATHS, repository_at

_MOST_NOTES = 16


def write_config(session: Session, path: Path | None, choices: Choices) -> str:
    """Write the config of the checkout that holds the current folder, and return a summary for the user."""
    settings = session.settings
    top = Checkout(Path(), settings.git_timeout).top()
    if top is None:
        raise UsageError("`init` must be run inside a git checkout")
    path = _free_path(path, top)
    choices = replace(choices, files=[_from_top(file, top) for file in choices.files])
    repository = CheckoutFacts(
        session, Checkout(top, settings.git_timeout), choices, datetime.now(UTC).date()
    )
    home = path.absolute().parent.resolve()
    folder = os.path.relpath(top, home)
    if choices.files or choices.upstreams:
        data = config_text(file_watches(repository, folder)).encode()
    else:
        data = auto_watch_text(repository, None if home.is_relative_to(top) else folder).encode()
    # A config that `validate` would refuse is never written.
    parse_config(data, str(path), settings.server_url, home, partial(repository_at, top, settings))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror}") from None
    return _summary(path, top, repository)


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


def _summary(path: Path, top: Path, repository: CheckoutFacts) -> str:
    lines = [f"Wrote {path}. Worked out:"]
    lines += [f"  - {explain(note)}" for note in repository.notes[:_MOST_NOTES]]
    if more := repository.notes[_MOST_NOTES:]:
        lines.append(f"  - and {len(more)} more")
    if repository.choices.files or repository.choices.upstreams:
        lines.append(
            "A pin is edited only once it has a policy, or a Source or Until comment. "
            "The config's comments suggest settings."
        )
    else:
        lines.append("A pin is edited only on evidence, from comments or history. `driftbot scan` shows it.")
    # The working tree can be read without a token, even where the repository is private or not yet pushed.
    command = f"driftbot plan --checkout {shlex.quote(os.path.relpath(top))}"
    if path not in DEFAULT_PATHS:
        command += f" --config {shlex.quote(str(path))}"
    lines.append(f"Next: {command}")
    return "\n".join(lines)
