"""The words in which people say how long a pin is to stand."""

import re

WILL_GO = re.compile(
    r"""(?ix)
    \b un-?(?:pin(?:ning)?|cap|constrain) \b | \b be\ un-?(?:pinned|capped)
    | \b (?:remove|delete|drop|lift|relax|loosen|revert) (?:d|ed|ped)? \b [^.]{0,60}?
      \b (?:once|when|after|as\ soon\ as) \b
    | \b (?:once|when|after) \b .{0,160}? \b (?:remove|delete|drop|lift|relax|loosen|revert)
      \ (?:this|the\ (?:pin|cap|constraint|upper|limit|restriction))
    | \b (?:todo|fixme) \b [^.]{0,60}? \b (?:remove|drop|lift|relax|loosen|revert) \b
      (?: \W*$ | [.,;] | \ (?:this|it|me|in|if)\b
        | [^.]{0,40}? \b (?:pin|cap|constraint|bound|limit|restriction|version) )
    | \b te?mp(?:orar\w+)? \ (?:pin|cap|constrain|fix|limit|restrict|work|downgrad|exclu)
    """
)
"""It says outright that the pin is to go, which holds for a pin of any shape."""

WILL_STAY = re.compile(
    r"(?i)(?:\bnot|n't|\bnever) (?:be |ever )?(?:unpin|remove|delete|drop|lift|relax|loosen)"
    r"(?!.*\b(?:until|before|yet)\b)|\bnot temporary\b|\bpermanent|\bfor (?:good(?!\s+\w)|ever)\b|\bforever\b"
)

FOR_A_WHILE = re.compile(
    r"""(?ix)
    \b (?: temporar(?:y|ily) (?!\ (?:file|dir|folder)) | for\ now | for\ the\ (?:time\ being|moment)
      | (?<!at\ least\ ) untill? | till | pending | waiting\ (?:for|on) | blocked\ (?:by|on) | tracking\ issue
      | not\ yet | n't\ yet | yet(?=\W*$|[.,;]) | hot-?fix | fixme ) \b
    | \b todo \b [^.]{0,60}? \b (?<!\bon\ )
      (?:upgrade|update|bump|migrate|support|fix|switch|allow|investigate) \b
    | \b todo \W{0,3} (?:\w+:// | \S*\#\d)
    | \b (?:upgrade|update|bump|switch) \w* \b [^.]{0,60}? \b (?:once|as\ soon\ as) \b
    """
)
"""It says that a ceiling is there for a while."""


def plain_words(comment: str) -> str:
    """The comment as these patterns expect it: the words and numbers within an address say nothing."""
    return re.sub(r"\w+://\S+", "http://link", comment).replace("\u2019", "'")
