"""Each recorded call is made again, on the state that the release left, and is answered as it was."""

import pytest

from tests.release.stage import RELEASES, Stage, finished, load

# Sentences for people. Their wording is free, but not their type or whether they are there.
PROSE = {"detail", "body", "title", "held", "errors", "warnings"}
# Later versions may have more to say in these lists.
GROWING = {"findings", "evidence"}
CALLS = {
    f"{release.name}-{path.parent.name}-{name}": (path.parent, call)
    for release in RELEASES
    for path in sorted(release.glob("*/calls.json"))
    for name, call in load(path).items()
}


def losses(old, new, path="", key=None):
    """Where `new` fails a program that was written against `old`."""
    if type(old) is not type(new):
        return [f"{path}: {old!r} became {new!r}"]
    if key in PROSE:
        return [] if bool(old) == bool(new) else [f"{path}: {old!r} became {new!r}"]
    if isinstance(old, dict):
        gone = [f"{path}.{name} is gone" for name in old if name not in new]
        kept = [name for name in old if name in new]
        return gone + [loss for name in kept for loss in losses(old[name], new[name], f"{path}.{name}", name)]
    if key in GROWING:
        return [f"{path} lacks {item!r}" for item in old if all(losses(item, other) for other in new)]
    if isinstance(old, list) and len(old) == len(new):
        return [loss for i, item in enumerate(old) for loss in losses(item, new[i], f"{path}[{i}]")]
    return [] if old == new else [f"{path}: {old!r} became {new!r}"]


@pytest.fixture(scope="module")
def answers():
    return {}


@pytest.fixture
def today(answers, request):
    """Gives today's answer to a call. It is made once, however many tests ask about it."""

    def run(args, stdin, env):
        world = request.getfixturevalue("world")
        if args[0] in ("serve", "worker"):
            return finished(world.spawn(*args, env=env))
        done = world.cli(*args, status=None, stdin=stdin, **env)
        return done.exit_code, done.stdout, done.stderr

    def answer(name):
        if name not in answers:
            scene, call = CALLS[name]
            stage = Stage(request.getfixturevalue("world"), request.getfixturevalue("index"))
            stage.restore(scene)
            answers[name] = stage.observe(call, run)
        return answers[name]

    return answer


@pytest.mark.parametrize(
    ("name", "aspect"),
    [
        (name, aspect)
        for name, (_, call) in CALLS.items()
        for aspect, value in call["seen"].items()
        if aspect != "writes" and value != []
    ],
)
def test_the_answer_is_the_same(today, name, aspect):
    _, call = CALLS[name]
    assert losses(call["seen"][aspect], today(name).get(aspect), aspect) == []


@pytest.mark.parametrize("name", [name for name, (_, call) in CALLS.items() if not call["seen"]["writes"]])
def test_what_wrote_nothing_to_github_still_writes_nothing(today, name):
    # A failed trial's marker takes in the verdict, once.
    assert today(name)["writes"] == (1 if "trial_failed" in name else 0)


OUTCOMES = {
    "still_open": "unchanged",
    "open_in_pyproject": "unchanged",
    "updated": "updated",  # Its branch holds a merge commit, which a rebase would leave out.
    "outdated": "updated",
    "unwanted": "closed",
    "withdrawn": "opened",
    "refused": "refused",
    "refused_then_moved": "opened",
    "refused_then_labelled": "opened",
    "merged": "none",
    "merged_then_undone": "refused",
    "blocked": "blocked",
}


@pytest.mark.parametrize("scene", OUTCOMES)
@pytest.mark.parametrize("release", [release.name for release in RELEASES])
def test_a_pull_request_of_the_release_is_understood(today, release, scene):
    (entry,) = today(f"{release}-{scene}-run")["json"]["watches"]
    is_rewritten_cleanly = scene == "updated" and release != "5fc4a62"
    assert entry["outcome"] == ("unchanged" if is_rewritten_cleanly else OUTCOMES[scene])


@pytest.mark.parametrize(
    ("package", "reason"),
    [
        pytest.param("numpy", "drifted", id="source-is-followed-down"),
        pytest.param("fixed", "condition-met", id="until-is-met"),
        pytest.param("img", "not-managed", id="ported-from-is-not-followed"),
    ],
)
@pytest.mark.parametrize("release", [release.name for release in RELEASES])
def test_a_comment_of_the_release_is_understood(today, release, package, reason):
    (entry,) = today(f"{release}-comments-plan")["json"]["watches"]
    assert {d["package"]: d["reason"] for d in entry["decisions"]}[package] == reason
