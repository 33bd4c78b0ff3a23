"""The words for why a source's revision is followed. Each goes after "followed because"."""

from driftbot._policy.choices import HighestTag, NamedInFile, RecordedBySubmodule, WouldBeInstalled
from driftbot._report.sentences.dispatch import describe


@describe.register
def _named_in_file(fact: NamedInFile) -> str:
    return f"{fact.path} names it"


@describe.register
def _recorded_by_submodule(fact: RecordedBySubmodule) -> str:
    return f"the submodule {fact.path} records it"


@describe.register
def _highest_tag(fact: HighestTag) -> str:
    return f"it is the highest release that matches {fact.glob}"


@describe.register
def _would_be_installed(fact: WouldBeInstalled) -> str:
    return "it is the release that would be installed here"
