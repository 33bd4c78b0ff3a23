"""The commented config that `init` writes."""

from collections.abc import Iterable, Mapping, Sequence

import tomlkit
from msgspec import Struct

from driftbot._config.auto import AUTO_CONFIG
from driftbot._util.safe_text import one_line

_HEADER = "# `driftbot validate` checks this file; `driftbot plan` shows what it leads to."


class UpstreamDraft(Struct, frozen=True):
    """One `[[watch.upstream]]` table."""

    repo: str
    revision: str
    file: str
    section: str | None = None
    is_branch: bool = True
    submodule: str | None = None
    """The path of the submodule that records the revision."""

    def __str__(self) -> str:
        if self.submodule:
            return f"{self.file} of {self.repo}, as the submodule {self.submodule} records it"
        return f"{self.repo}@{self.revision}:{self.file}"


class CommentedSettings(Struct, frozen=True):
    """Settings that are written as comments. Taking the `#` away from `settings` leaves a valid config."""

    explanation: Sequence[str]
    settings: Sequence[str] = ()


class WatchDraft(Struct, frozen=True):
    """One `[[watch]]` table, and what its comments suggest."""

    name: str
    repo: str
    branch: str
    pythons: Sequence[str]
    platforms: Sequence[str]
    file: str | None = None
    section: str | None = None
    files: Sequence[str] = ()
    upstreams: Sequence[UpstreamDraft] = ()
    proposals: Sequence[CommentedSettings] = ()


def auto_config_text(
    repo: str | None, pythons: Sequence[str], platforms: Sequence[str], upstreams: Iterable[UpstreamDraft]
) -> str:
    """Whatever is empty is left to `auto`."""
    lines = [_HEADER, *AUTO_CONFIG.splitlines(), *settings(repo=repo, python=pythons, platforms=platforms)]
    lines += [
        "# auto works out repo, branches, files, python and platforms on every run. A key written here wins:",
        '# exclude = ["examples/**"]',
        '# pins.numpy.policy = "keep"',
    ]
    for upstream in upstreams:
        lines += ["", *upstream_lines(upstream)]
    return "\n".join(lines) + "\n"


def config_text(watches: Iterable[WatchDraft]) -> str:
    lines = [_HEADER, "version = 1"]
    for watch in watches:
        lines += ["", *_watch_lines(watch)]
        # Tables that do not exist yet go after the others, where taking the # away leaves valid TOML.
        for proposal in watch.proposals:
            lines += _commented(proposal)
    return "\n".join(lines) + "\n"


def _watch_lines(watch: WatchDraft) -> list[str]:
    lines = ["[[watch]]", *settings(name=watch.name, repo=watch.repo, branches=[watch.branch])]
    lines += settings(file=watch.file, section=watch.section, files=watch.files)
    lines.append("# The environments that CI tests. A difference outside them is no drift.")
    lines += settings(python=watch.pythons, platforms=watch.platforms)
    if watch.upstreams:
        lines += [
            "# If CI installs this file first and upstream's second:",
            "# installed_before_upstream = true",
        ]
    for upstream in watch.upstreams:
        lines += ["", *upstream_lines(upstream)]
    return lines


def upstream_lines(upstream: UpstreamDraft) -> list[str]:
    lines = ["[[watch.upstream]]", *settings(repo=upstream.repo)]
    if upstream.submodule:
        lines += settings(ref={"submodule": upstream.submodule})
    elif not upstream.is_branch:
        lines += settings(ref=upstream.revision)
    else:
        lines += settings(branches=[upstream.revision])
    return lines + settings(file=upstream.file, section=upstream.section)


def pin_lines(package: str, policy: str) -> list[str]:
    return [f"[watch.pins.{tomlkit.key(package).as_string()}]", *settings(policy=policy)]


def settings(**values: object) -> list[str]:
    """One line of TOML for each value that is not empty."""
    return [f"{key} = {_toml(value)}" for key, value in values.items() if value]


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(settings(**value))} }}"
    return str(tomlkit.item(value).as_string())


def _commented(proposal: CommentedSettings) -> list[str]:
    return ["", *(f"# {one_line(line)}" for line in (*proposal.explanation, *proposal.settings))]
