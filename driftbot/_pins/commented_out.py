"""Tells a requirement that has been commented out from prose, whichever format it was written for."""

import re

from driftbot._pins.comments import label_of
from driftbot._pins.line import NAME

_LONGEST = 500
_HEAD = rf"(?:[\w-]+::)?(?>{NAME})(?:\[[\w, .-]*+\])?"
_BOUND = r"(?:[<>]=?|[=!~]?==?) ?(?:v?\d|[$*{])[\w.*+!$={}-]*+"
_MARKER = r"; ?[( ]*+(?:python|platform|sys|os|implementation|extra)[^#]*+"
_PINNED = rf"{_HEAD} ?(?:\(?{_BOUND}(?:, ?{_BOUND})*+\)?|@ ?\S+://\S+)(?: ?{_MARKER})?"
_QUOTED_NAME = rf"""["']{_HEAD}["'],"""
# The opening of a YAML item, of a list on one line, or of a line for some of tox's environments.
_OPENING = r"- |[\w.-]+ ?[=:] ?\[|deps ?= ?|(?=\S*\d)[a-z!{][a-z\d{},.!-]*+: "
_REQUIREMENTS = (
    rf"""(?:{_OPENING})?(?:{_QUOTED_NAME} ?)*+["']?{_PINNED}["']?"""
    rf"""(?:[, ]++(?:["']?{_PINNED}["']?|["']{_HEAD}["']|--\S++))*+[,\])\\& ]*+"""
)
_TABLE_ENTRY = rf"""(?>{NAME}) ?= ?(?:["'][\^~<>=!*\d][^"']*["']|\{{.*\b(?:version|git|url) ?=.*\}})"""
_LOCATION = r"(?:-e \S++|git\+\S++)"
_STEP = r"""RUN |(?:run|script|bash|pwsh|powershell|command|entry): ["']?|&&? |[@-]"""
_WRAPPER = r"(?:sudo|time|call|uv|(?:poetry|pdm|pipenv) run|py|python[\d.]*|-\S+|\S*[/\\$%=]\S*) "
_INSTALLER = (
    r"(?:\S*[/\\])?pip[3x]?(?:\.exe)? install|\$[({]?PIP[)}]? install"
    r"|uvx|pipx run|uv (?:tool )?(?:run|install)"
)
_INSTALL_COMMAND = rf"(?:- )?(?:{_STEP})?(?>{_WRAPPER})*?(?:{_INSTALLER}) .*[<>=~@]=?[\d$%].*"
# As in a noxfile or a setup.py.
_CALL = rf"""[\w.]++\(.*?["']{_PINNED}["'].*"""
_VERSION = r"v?\d++(?:\.[\w*]++)++"
_VARIABLE = (
    r"""(?:(?:ARG|ENV|export|readonly|local|(?i:set)) "?|\$(?:env:)?)?\w++ ?[:?+]?= ?[\[(]?["']?"""
    rf"""(?:{_VERSION}["']?|{_PINNED}(?:["',].*)?)"""
)
# In prose, a colon follows a plain word.
_YAML_VERSION = rf"""(?:rev|[A-Z\d]++_[A-Z\d_]++): ["']?{_VERSION}["']?"""
_FORMS = (_REQUIREMENTS, _TABLE_ENTRY, _LOCATION, _INSTALL_COMMAND, _CALL, _VARIABLE, _YAML_VERSION)
_COMMENTED_OUT = rf"(?:{'|'.join(_FORMS)})(?: ?#.*)?"


def is_commented_out(comment: str) -> bool:
    """Whether the line would pin a version without its comment sign. A name alone may be a heading."""
    code = " ".join(comment[:_LONGEST].strip().lstrip("#;").split())
    if not re.search(r"[<>=@]|^-e |^\w+: .?v?\d", code) or label_of(comment.strip()):
        return False
    return re.fullmatch(_COMMENTED_OUT, code) is not None
