"""`apply`."""

import resource

from tests.world import FOLLOW, source, watch_text


def test_apply_reads_the_working_tree_and_keeps_the_mode(ready):
    work = ready.clone()
    (work / "req.txt").write_text("numpy==1.5\n")
    (work / "req.txt").chmod(0o640)
    assert "req.txt: resync numpy" in ready.cli("apply", "--checkout", work).stdout
    assert (work / "req.txt").read_text() == source(ready.host.head("up/lib@nightly")) + "numpy==2.0\n"
    assert (work / "req.txt").stat().st_mode & 0o777 == 0o640


def test_apply_on_a_full_disk_changes_no_file(ready):
    ready.upstream("numpy==2.0\nsix==2\n")
    work = ready.clone()
    files = {"req.txt": "six==1\n-r big.txt\n", "big.txt": "numpy==1.0\n" + "# filler\n" * 9000}
    for name, text in files.items():
        (work / name).write_text(text)
    process = ready.spawn(
        *("apply", "--checkout", work),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "cannot write" in process.communicate()[1]
    assert {path.name: path.read_text() for path in work.iterdir() if path.is_file()} == files


def test_apply_with_two_watches_on_one_file(ready):
    ready.upstream("numpy==2.0\nsix==2\n")
    ready.configure(
        'pins.six.policy = "follow"', more=watch_text('pins.numpy.policy = "follow"', name="second")
    )
    assert ready.applied().count("# Source:") == 2


def test_a_fault_in_one_watchs_file_leaves_the_other_watchs_file_too(ready):
    ready.upstream("numpy==2.0\nsix==2\n")
    work = ready.clone()
    files = {"req.txt": "six==1\n", "big.txt": "numpy==1.0\n" + "# filler\n" * 9000}
    for name, text in files.items():
        (work / name).write_text(text)
    ready.configure(more=watch_text(FOLLOW, name="second", file="big.txt"))
    process = ready.spawn(
        *("apply", "--checkout", work),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "cannot write big.txt" in process.communicate()[1]
    assert process.returncode == 3
    assert {path.name: path.read_text() for path in work.iterdir() if path.name != ".git"} == files


def every_file(ready, files):
    """A folder outside git, and a watch on all of it."""
    work = ready.folder / "plain"
    for name, text in files.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(text)
    (work / "driftbot.toml").write_text(
        'version = 1\n[[watch]]\nname = "all"\nrepo = "acme/app"\nfiles = ["**"]\npython = ["3.12"]\n'
    )
    return work, ready.cli("apply", "--config", work / "driftbot.toml", "--checkout", work)


def test_apply_enters_no_folder_of_installed_packages(ready):
    capped = "# Until: 2020-01-01\nsix<2\n"
    theirs = ["any/share", "conda/share", "lib/site-packages/a", "web/node_modules/b"]
    files = {f"{folder}/requirements.txt": capped for folder in (*theirs, "venv")}
    work, _ = every_file(ready, files | {"any/pyvenv.cfg": "", "conda/conda-meta/history": ""})
    assert [(work / name).read_text() for name in files] == [capped] * 4 + ["six\n"]


def test_apply_names_every_file_that_it_could_not_read(ready):
    files = {"requirements.txt": "six=1\n", "a/pyproject.toml": "[", "a\nb/requirements.txt": "six\n"}
    _, done = every_file(ready, files)
    assert "requirements.txt: not read: " in done.stderr
    assert "a/pyproject.toml: not read: " in done.stderr
    assert "nb/requirements.txt" in done.stderr


def test_apply_says_that_a_trial_waits_for_run(world, index):
    for version in ("1.0", "2.0"):
        index.publish("numpy", version)
    world.target("# Until: CI passes\nnumpy<2\n")
    world.configure("", tracked=())
    assert world.cli("apply", "--checkout", world.clone()).stdout.splitlines() == [
        "tests: no edits",
        "tests: not lifted until CI has passed a trial, which `driftbot run` opens: numpy",
    ]
