"""Configs of the right shape whose keys do not fit together."""

import pytest

from driftbot._config.load import parse_config
from driftbot._util.errors import UsageError

HEAD = 'version = 1\n[[watch]]\nname = "w"\nrepo = "acme/app"\npython = ["3.12"]\n'
FILE, FILES = 'file = "req.txt"\n', 'files = ["**"]\n'


def upstream(keys):
    return f'{FILE}upstream = [{{ repo = "up/lib", file = "ci.txt", {keys} }}]'


def until(keys):
    return f'{FILE}pins.foo = {{ policy = "keep", until = {{ {keys} }} }}'


def pattern(text):
    return f"{FILES}pattern = [{{ file = 'a', package = 'foo', pattern = '{text}' }}]"


def parsed(text):
    return parse_config((HEAD + text).encode(), "config", "https://github.com", None)


FAULTS = {
    "no target": ("", "either file or files"),
    "two kinds of target": (FILE + FILES, "either file or files"),
    "exclude beside file": (f'{FILE}exclude = ["a"]', "exclude goes with files"),
    "a section under files": (f'{FILES}section = "build-system.requires"', "section goes with file"),
    "a glob outside": ('files = ["../**"]', "from the repository's root"),
    "a negated glob": ('files = ["**", "!vendor/**"]', "cannot be negated"),
    "braces": (f'{FILES}exclude = ["{{a,b}}/**"]', "one glob for each"),
    "a submodule with no repo": (
        upstream("ref = { submodule = 'a' }").replace('repo = "up/lib", ', ""),
        "that submodule's repo",
    ),
    "a pattern with no group": (pattern("v1"), "needs a group"),
    "a pattern with two groups": (pattern("(a)(b)"), "only one group"),
    "a pattern that is none": (pattern("(a"), "no regular expression"),
    "neither branches nor ref": (upstream("branches = ['a']").replace(", branches = ['a']", ""), "either"),
    "branches and ref": (upstream("branches = ['a'], ref = 'v1'"), "not both"),
    "a ref like an option": (upstream("ref = '--upload-pack=x'"), "no tag or commit"),
    "a glob as a ref": (upstream("ref = 'v*'"), "latest"),
    "two ways to a ref": (upstream("ref = { latest = 'v*', submodule = 'a' }"), "one of file, submodule"),
    "a file with no pattern": (upstream("ref = { file = 'a' }"), "either variable or pattern"),
    "a format with no place": (upstream("ref = { file = 'a', variable = 'V', format = 'v' }"), "{} once"),
    "follow with no upstream": (f'{FILE}pins.foo.policy = "follow"', "needs a [[watch.upstream]]"),
    "mirror under files": (
        upstream("ref = 'v1'").replace(FILE, FILES) + '\npins."*".policy = "mirror"',
        "needs file, not files",
    ),
    "python with no operator": (until("python = '3.11'"), "needs an operator"),
    "supports with no version": (until("supports = { by = 'a', what = 'b' }"), "needs an operator"),
    "released with a marker": (until("released = \"a>1; os_name == 'nt'\""), "no URL or marker"),
    "a package with no reference": (until("date = 2027-01-01, package = 'a'"), "goes with pr or issue"),
    "a trial with no checks": (f"{FILE}trial.checks = []", "must not be empty"),
    "one branch for all packages": (
        f"{FILE}pull_request = {{ per = 'package', branch = 'pins' }}",
        "needs {package}",
    ),
    "a package in the watch's branch": (f"{FILE}pull_request.branch = 'a/{{package}}'", "in braces"),
    "a signoff with no address": (f"{FILE}pull_request.signoff = 'Ada'", "Name <address>"),
    "a misspelt kind": (f"{FILE}accept = [{{ kind = 'no_wheel', reason = 'builds' }}]", "'no-wheel'"),
    "a companion outside": (f"{FILE}install_check.installed_with = ['../a']", "plain path"),
    "a companion that is no requirement": (f"{FILE}install_check.installed_with = ['==1']", "installed_with"),
}


@pytest.mark.parametrize(("text", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named(text, cause):
    with pytest.raises(UsageError) as raised:
        parsed(text)
    assert cause in str(raised.value)


@pytest.mark.parametrize("per", ["watch", "package"])
@pytest.mark.parametrize("branch", ["driftbot/w/main", "driftbot/w/main--foo", "driftbot/w/main--foo--trial"])
def test_branches_stay_ours_after_a_change_of_per(per, branch):
    config = parsed(f"{FILE}pull_request.per = '{per}'")
    assert config.is_own_branch(config.watch[0].repo, branch)


def test_another_watchs_branch_is_not_ours():
    config = parsed(FILE)
    assert not config.is_own_branch(config.watch[0].repo, "driftbot/other/main")
