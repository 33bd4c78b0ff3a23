"""The simple kinds of `until`: a probe, a date and a release."""

from datetime import date

from driftbot._config.schema import Probe
from driftbot._policy.snapshot import Answer, Evidence
from driftbot._requirements.releases import Project
from driftbot._requirements.values import Value
from driftbot._text import shorten


def probed(probe: Probe, text: str | None, branch: str) -> Evidence:
    """`text` is None when the branch has no such file."""
    if text is None:
        return Evidence(Answer.UNKNOWN, f"there is no {probe.file}; correct the probe", branch)
    text = text.replace("\r\n", "\n")
    tests = [(needle, wanted) for needle, wanted in ((probe.contains, True), (probe.lacks, False)) if needle]
    found = [needle.replace("\r\n", "\n") in text for needle, _ in tests]
    passed = {has == wanted for has, (_, wanted) in zip(found, tests, strict=True)}
    said = " and ".join(
        f"{'has' if has else 'lacks'} `{shorten(needle, 60)}`"
        for has, (needle, _) in zip(found, tests, strict=True)
    )
    why = f"{probe.file.rpartition('/')[2]} {said}"
    if len(passed) > 1:
        return Evidence(Answer.UNKNOWN, f"{why}, so the probe's two tests disagree", branch)
    return Evidence(Answer.YES if True in passed else Answer.NO, why, branch)


def dated(day: date, today: date) -> Evidence:
    return (
        Evidence(Answer.YES, f"{day} has come")
        if today >= day
        else Evidence(Answer.NO, f"{day} has not come")
    )


def released(project: Project, value: Value) -> Evidence:
    if not project.releases:
        return Evidence(Answer.UNKNOWN, f"the index has no package {project.name}")
    # A pre-release counts only where the requirement names one.
    for version in value.specifiers.filter(project.releases, prereleases=bool(value.specifiers.prereleases)):
        if not all(file.is_yanked for file in project.releases[version]):
            return Evidence(Answer.YES, f"{project.name} {version} is released")
    return Evidence(Answer.NO, f"{project.name}{value.text} is not released")


def unreadable(text: str) -> Evidence:
    return Evidence(
        Answer.UNKNOWN,
        f"`Until: {shorten(text, 80)}` is not one pull request (owner/repo#123) or one date (2027-03-01)",
    )


def unasked(why: str = "there is no tracked branch to ask", branch: str | None = None) -> Evidence:
    return Evidence(Answer.UNKNOWN, why, branch)
