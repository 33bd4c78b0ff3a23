"""How a project writes its commits, so that `auto` can write its own alike."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from driftbot._config.auto import TITLE_OF_THE_HOUSE
from driftbot._config.schema import Watch
from driftbot._pins.history import CommitMessage
from driftbot._util.records import replace

_CONVENTIONAL = r"(?:build|chore|ci|deps|docs?|feat|fix|perf|refactor|revert|style|tests?)(?:\([^()]+\))?!?: "
_ABOUT_DEPENDENCIES = r"(?:build|chore|ci)\(deps\): |deps: "


def with_house_style(watch: Watch, messages: Sequence[CommitMessage]) -> Watch:
    """The watch with the title and the sign-off that its config leaves open."""
    settings = watch.pull_request
    if settings.title == TITLE_OF_THE_HOUSE:
        settings = replace(settings, title=title_template(messages))
    if settings.signoff is None:
        settings = replace(settings, signoff=signs_off(messages))
    return replace(watch, pull_request=settings)


def title_template(messages: Sequence[CommitMessage]) -> str:
    if _is_usual(messages, lambda text: re.match(_CONVENTIONAL, text)):
        # Here other bots count too, since people have told them what to write.
        prefixes = (re.match(_ABOUT_DEPENDENCIES, message.text) for message in messages)
        counts = Counter(prefix[0] for prefix in prefixes if prefix)
        return max(counts, key=counts.__getitem__, default="chore(deps): ") + "{summary}"
    # In "parser: fix a crash" the small letter is that of a name.
    is_small = _is_usual(messages, lambda text: text[:1].islower() and not re.match(r"\S+: ", text))
    return "{summary}" if is_small else "{Summary}"


def signs_off(messages: Sequence[CommitMessage]) -> bool:
    return _is_usual(messages, lambda text: re.search(r"(?m)^Signed-off-by: ", text))


def _is_usual(messages: Sequence[CommitMessage], test: Callable[[str], object]) -> bool:
    """Whether it holds for most of the commits that people wrote."""
    texts = [message.text for message in messages if not message.author.endswith("[bot]")]
    return 2 * len(list(filter(test, texts))) > len(texts)
