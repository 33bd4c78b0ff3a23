"""`apply`."""

import resource

from tests.world import source, watch_text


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
