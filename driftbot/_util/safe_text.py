"""Text made safe to show: no secrets, and nothing that a terminal or an Actions runner would act on."""

import re

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECRET_SHAPES = re.compile(
    r"""
      \b(?:gh[pousr]_|github_pat_)[\w.-]{16,}   # a GitHub token
    | (?<![\w-])eyJ[\w-]{8,}\.eyJ[\w.-]+        # a JSON web token
    | (?<=://)[^/\s'"]+(?=@)                    # the login in an address
    """,
    re.VERBOSE,
)
# The runner's comparisons may skip invisible characters, so any but plain ASCII may stand in between.
_ACTIONS_COMMAND = re.compile(
    r"""
      \#[^ -~\r\n]*\#[^ -~\r\n]*(?=\[)                # `##[error]`, anywhere in a line
    | (?<![^\r\n])[^!-~\r\n]*:[^ -~\r\n]*(?=:)       # `::error::`, first in a line
    """,
    re.VERBOSE,
)
_secrets: set[str] = set()


def without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^/@]*@", "", url)


def printable(text: str) -> str:
    """Disarm whatever a terminal or an Actions runner would act on. Line feeds and tabs stay."""
    return without_commands(_UNPRINTABLE.sub(_spelled_out, text))


def without_commands(text: str) -> str:
    """Put a space into whatever an Actions runner would obey: `## [error]`, `: :error::`."""
    return _ACTIONS_COMMAND.sub(r"\g<0> ", text)


def json_without_commands(document: str) -> str:
    """The same for JSON, whose values stay as they are: only their spelling changes."""
    return _ACTIONS_COMMAND.sub(lambda found: found[0].replace("#", "\\u0023"), document)


def _spelled_out(found: re.Match[str]) -> str:
    is_undecoded_byte = found[0] >= "\ud800"
    if is_undecoded_byte:
        return "\ufffd"
    return found[0].encode("unicode_escape").decode()


def one_line(text: str) -> str:
    return printable(re.sub(r"[ \t\r\n]+", " ", text).strip())


def keep_secret(secret: str) -> None:
    """Have `redact` hide a value that its shape would not give away."""
    if len(secret) >= 8 and not _SECRET_SHAPES.fullmatch(secret):
        _secrets.add(secret)


def redact(text: str) -> str:
    for secret in tuple(_secrets):
        text = text.replace(secret, "***")
    return _SECRET_SHAPES.sub("***", text)


def explain(error: BaseException | str) -> str:
    """An error as one line that may be shown anywhere."""
    return one_line(redact(str(error)))


def shorten(text: str, length: int) -> str:
    """Secrets are hidden before the cut, since a piece of one could no longer be recognised."""
    if len(text) > length:
        text = redact(text)
    return text if len(text) <= length else text[: length - 1] + "…"
