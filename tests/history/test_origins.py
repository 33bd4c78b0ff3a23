"""The commit that brought each cap, from a checkout and from a server."""

import random
from datetime import date

import pytest

from driftbot._git import objects
from driftbot._util import limits

REQ = "requirements.txt"
PROJECT = '[project]\nname = "app"\ndependencies = ["numpy>=1,<2.0"]\n'
CAPPED = "six\nidna\nnumpy<2\n"
FREE = "six\nidna\nnumpy\n"


def origin(repository, history, folder=None):
    (entry,) = [e for e in repository.entries(folder) if e.line.package == "numpy" and e.line.specifier]
    return history.origins([entry])[0]


def commit_all(repository, versions):
    for number, files in enumerate(versions):
        repository.commit(str(number), files if isinstance(files, dict) else {REQ: files})


def diffed(calls):
    return sum(len(lines) for command, lines in calls if command == "diff-tree")


# The files of each commit; the commit that brought the cap; whether that was into an existing file.
HISTORIES = {
    "into an existing file": ([FREE, CAPPED], 1, True),
    "with the first commit": ([CAPPED, CAPPED + "attrs\n"], 0, False),
    "with a new file": ([{"README": ""}, CAPPED], 1, False),
    "edits of the line": ([FREE, CAPPED, "numpy >=1.1, <2.0  # why\n", "NumPy>=1.2,<2.0.0\n"], 1, True),
    "an earlier spell": ([CAPPED, FREE, CAPPED], 2, True),
    "a cap that was commented out": (["# numpy<2\n", "numpy<2\n"], 1, True),
    "a broken version": ([FREE, CAPPED, "<<<<<<< HEAD\n", CAPPED], 1, True),
    "after a broken version": ([FREE, "<<<<<<< HEAD\n", CAPPED], 2, True),
    "other line ends and encodings": ([FREE, CAPPED.encode("utf-16"), CAPPED.replace("\n", "\r\n")], 1, True),
    "a moved file": ([FREE, CAPPED, {REQ: None, "ci/reqs.txt": CAPPED}], 1, True),
    "from a name of no known kind": (
        [{"a.list": FREE}, {"a.list": CAPPED}, {"a.list": None, REQ: CAPPED}],
        1,
        True,
    ),
    "moved and rewritten": ([FREE, CAPPED, {REQ: None, "pyproject.toml": PROJECT}], 1, True),
    "moved between files": ([FREE, CAPPED, {REQ: "six\n", "pyproject.toml": PROJECT}], 1, True),
    "moved into an existing file": (
        [{REQ: CAPPED, "reqs.txt": "six\n"}, {REQ: "six\n", "reqs.txt": "six\nnumpy<2\n"}],
        0,
        False,
    ),
    "capped as its file moved": ([FREE, {REQ: None, "ci/reqs.txt": CAPPED}], 1, True),
    "a new file beside a deleted one": ([{REQ: "a\nb\nc\n"}, {REQ: None, "reqs.txt": CAPPED}], 1, False),
    "deleted and written again": ([CAPPED, {REQ: None}, CAPPED], 2, False),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_the_commit_that_brought_the_cap(repository, history, name):
    versions, number, in_existing_file = HISTORIES[name]
    commit_all(repository, versions)
    found = origin(repository, history())
    assert (found.state, found.in_existing_file) == ("found", in_existing_file)
    assert (found.commit.subject, found.day) == (str(number), date(2021, 1, 2 + number))
    assert found.commit.id == repository.git("rev-parse", f"HEAD~{len(versions) - 1 - number}")


def test_a_copy_is_not_a_move(repository, history):
    commit_all(repository, [{REQ: CAPPED, "reqs.txt": FREE}, {REQ: "numpy<2.0\n", "reqs.txt": CAPPED}])
    entries = [entry for entry in repository.entries() if entry.line.specifier]
    found = dict(zip((entry.path for entry in entries), history().origins(entries), strict=True))
    assert (found[REQ].commit.subject, found["reqs.txt"].commit.subject) == ("0", "1")


@pytest.mark.parametrize("edit", ["", "attrs\n"])
def test_files_that_are_alike_keep_their_own_histories_when_their_folder_moves(repository, history, edit):
    for name in "abc":
        repository.commit(name, {f"old/{name}/{REQ}": "numpy<2\n"})
    move = {f"old/{name}/{REQ}": None for name in "abc"}
    repository.commit("move", move | {f"new/{name}/{REQ}": f"numpy<2\n{edit}" for name in "abc"})
    entries = [entry for entry in repository.entries() if entry.line.specifier]
    assert [found.commit.subject for found in history().origins(entries)] == ["a", "b", "c"]


def test_projects_keep_their_own_histories_when_all_change_their_kind_of_file(repository):
    for name in "abc":
        repository.commit(name, {f"{name}/{REQ}": CAPPED})
    move = {f"{name}/{REQ}": None for name in "abc"}
    repository.commit("move", move | {f"{name}/pyproject.toml": PROJECT for name in "abc"})
    found = repository.local().origins(repository.entries())
    assert [one.commit.subject for one in found] == ["a", "b", "c"]


def test_one_of_two_lines_with_a_cap_can_move(repository):
    commit_all(repository, [{REQ: "numpy<2\nnumpy>1,<2\n"}, {REQ: "numpy<2\n", "reqs.txt": "numpy>1,<2\n"}])
    assert [one.commit.subject for one in repository.local().origins(repository.entries())] == ["0", "0"]


def test_a_merged_cap_has_the_commit_of_its_branch(repository, history):
    repository.commit("start", {REQ: FREE})
    repository.commit("cap", {REQ: CAPPED}, branch="fix", after="start")
    repository.commit("more", {"README": ""}, branch="fix")
    repository.commit("meanwhile", {REQ: f"attrs\n{FREE}"})
    repository.commit("merge", {REQ: f"attrs\n{CAPPED}", "README": ""}, merge="more")
    assert origin(repository, history()).commit.subject == "cap"


def test_a_cap_that_neither_side_had_is_the_merges_own(repository, history):
    repository.commit("start", {REQ: FREE})
    repository.commit("other", {"README": ""}, branch="fix", after="start")
    repository.commit("merge", {REQ: CAPPED}, merge="other")
    assert origin(repository, history()).commit.subject == "merge"


@pytest.mark.parametrize(
    ("specifiers", "raises"),
    [
        (["", "<2"], 0),
        (["<3", "<2"], 0),
        (["==1.0", "<2"], 0),
        (["<1", "<2"], 1),
        (["<1", "", "<1.5", "<2"], 1),
        (["<=1.1", "<=1.2", ">1,<=1.2", "<=1.3"], 2),
        (["<1.1", "<1.2", "<1.3", "<1.4", "<1.5"], 2),
    ],
)
@pytest.mark.parametrize("run_after_each", [False, True])
def test_a_cap_that_is_raised_again_and_again_is_a_habit(repository, specifiers, raises, run_after_each):
    for number, specifier in enumerate(specifiers):
        repository.commit(str(number), {REQ: f"numpy{specifier}\n"})
        if run_after_each:
            repository.local().origins(repository.entries())
    found = origin(repository, repository.local())
    assert (found.commit.subject, found.raises, found.is_habit) == (str(number), raises, raises == 2)


def test_a_cap_that_is_not_committed(repository):
    commit_all(repository, [FREE])
    (repository.write() / REQ).write_text(CAPPED)
    assert origin(repository, repository.local()).state == "uncommitted"


def test_a_shallow_checkout_sees_only_the_new_caps_until_it_is_deepened(repository):
    commit_all(repository, [FREE, CAPPED, CAPPED + "a\n", CAPPED + "a<1\n"])
    shallow = repository.clone("shallow", "--depth=2")
    entries = [entry for entry in repository.entries() if entry.line.specifier]
    history = repository.local(shallow)
    assert [found.state for found in history.origins(entries)] == ["unseen", "found"]
    assert history.is_cut
    repository.git("-C", shallow, "fetch", "-q", "--unshallow")
    history = repository.local(shallow)
    assert [found.commit.subject for found in history.origins(entries)] == ["1", "3"]
    assert not history.is_cut


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_unseen_and_fetches_nothing(repository, kind):
    commit_all(repository, [FREE, CAPPED])
    partial = repository.clone("partial", f"--filter={kind}")
    packs = set(partial.glob(".git/objects/pack/*"))
    history = repository.local(partial)
    assert origin(repository, history).state == "unseen"
    assert history.failure
    assert set(partial.glob(".git/objects/pack/*")) == packs


def test_a_folder_outside_git_has_no_history(repository, tmp_path):
    commit_all(repository, [CAPPED])
    assert origin(repository, repository.local(tmp_path)).state == "unseen"


def test_a_subfolder_sees_a_file_that_came_from_outside(repository):
    commit_all(repository, [FREE, CAPPED, {REQ: None, f"app/{REQ}": CAPPED}])
    folder = repository.folder / "app"
    assert origin(repository, repository.local(folder), folder).commit.subject == "1"


@pytest.mark.parametrize("seconds", [999_999_999_999, 10**19])
def test_an_odd_date_costs_one_answer(repository, history, seconds):
    repository.commit("start", {REQ: "a<1\n"})
    repository.commit("odd", {REQ: "a<1\nb<1\n"}, seconds=seconds)
    repository.commit("last", {REQ: "a<1\nb<1\nc<1\n"})
    found = history().origins(repository.entries())
    assert [one.day for one in found] == [date(2021, 1, 2), None, date(2021, 1, 4)]
    assert found[1].commit.subject == "odd"


def many_caps(repository, count):
    for number in range(count):
        repository.commit(
            str(number), {REQ: "".join(f"p{n}<2\n" for n in range(number // 10 + 1)) + f"#{number}"}
        )


def test_all_caps_cost_one_pass_and_a_later_run_reads_only_new_commits(repository, history, calls):
    many_caps(repository, 300)
    found = history().origins(repository.entries())
    assert [one.commit.subject for one in found] == [str(n) for n in range(0, 300, 10)]
    assert diffed(calls) == 300
    assert sum(command == "fetch" for command, _ in calls) <= 5

    entries = repository.entries()
    calls.clear()
    assert history().origins(entries) == found
    assert {command for command, _ in calls} <= {"rev-parse"}

    repository.commit("move", {REQ: None, "reqs.txt": (repository.folder / REQ).read_text()})
    repository.commit("other", {"README": ""})
    assert history().origins(repository.entries()) == found
    assert diffed(calls) == 2


def test_an_age_alone_does_not_fetch_a_long_history(repository, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "RECENT_COMMITS", 150)
    many_caps(repository, 300)
    found = repository.remote(whole=False).origins(repository.entries())
    assert [one.state for one in found] == ["unseen"] * 16 + ["found"] * 14
    (copy,) = (tmp_path / "cache/git").iterdir()
    objects = repository.git("-C", copy, "cat-file", "--batch-all-objects", "--batch-check")
    assert objects.count("commit") == 150


def test_a_server_that_has_failed_is_not_asked_again(repository, calls):
    commit_all(repository, ["a<1\nb<1\n"])
    history, (first, second) = repository.remote(), repository.entries()
    repository.folder.rename("gone")
    assert history.origins([first])[0].state == "unseen"
    calls.clear()
    assert history.origins([second])[0].state == "unseen"
    assert calls == []


@pytest.mark.parametrize("seed", range(5))
def test_generated_histories_agree_with_a_model(repository, history, seed):
    """Caps come, go and move, and files move. A run after some commits must not change later answers."""
    chance = random.Random(seed)
    files = {f"{n}/{REQ}": {} for n in range(3)}
    for number in range(60):
        path, other = chance.sample(sorted(files), 2)
        package, gone = f"p{chance.randrange(8)}", {}
        if number % 7 == 6:
            files[f"m{number}/{REQ}"], gone = files.pop(path), {path: None}
        elif package not in files[path]:
            files[path][package] = str(number)
        elif package in files[other]:
            del files[path][package]
        else:
            files[other][package] = files[path].pop(package)
        texts = {name: "".join(f"{p}<2\n" for p in caps) + f"# {name}\n" for name, caps in files.items()}
        repository.commit(str(number), gone | texts)
        if number % 20 == 19:
            entries = repository.entries()
            expected = [files[entry.path][entry.line.package] for entry in entries]
            assert [found.commit.subject for found in history().origins(entries)] == expected


def test_the_fetch_of_a_whole_history_has_more_time_than_other_calls(repository, monkeypatch):
    commit_all(repository, [FREE, CAPPED])
    entries, seconds = repository.entries(), []
    run_git = objects.run_git

    def record(*arguments, timeout, **options):
        seconds.append(timeout)
        return run_git(*arguments, timeout=timeout, **options)

    monkeypatch.setattr(objects, "run_git", record)
    assert repository.remote().origins(entries)[0].state == "found"
    assert set(seconds) == {120, 1200}
