"""`until.supports`."""

import pytest

from tests.conditions.project import answer, why
from tests.history.repository import Repository
from tests.world import decision, found, verdicts

UNTIL = "Until: numba supports numpy>=2.3"
PIN = f"# {UNTIL}\nnumpy>=2.2,<2.3\n"


@pytest.fixture
def project(project):
    project.publish("numba", "0.61", "numpy>=1.24,<2.3")
    return project


@pytest.mark.parametrize(
    ("requires", "expected"),
    [
        pytest.param(["numpy>=1.24,<2.4"], "yes", id="a higher cap"),
        pytest.param(["NumPy (>=1.24)"], "yes", id="no cap"),
        pytest.param([], "yes", id="no longer required"),
        pytest.param(["numpy<2.3"], "no", id="the same cap"),
        pytest.param(["numpy>=1.24", "numpy<2.3"], "no", id="a cap on a second line"),
        pytest.param(["numpy<2.4", 'numpy<2.3; os_name == "nt"'], "no", id="a cap in some cells"),
        pytest.param(["numpy<2.4", 'numpy<2; python_version < "3.10"'], "yes", id="a cap in no tested cell"),
        pytest.param(["numpy", 'numpy<2.3; extra == "cuda"'], "yes", id="a cap under an extra"),
        pytest.param(['numpy<2.3; extra == "cuda"'], "no", id="only an extra names it"),
        pytest.param(
            ['numpy<2; extra == "a"', 'numpy<3; extra == "b"'], "yes", id="one of two extras admits it"
        ),
        pytest.param(["numpy<2.3", "numpy-financial"], "no", id="a package with a longer name"),
        pytest.param(["numpy @ https://example.invalid/numpy.zip"], "unknown", id="a URL"),
    ],
)
def test_what_the_newest_release_requires(project, requires, expected):
    project.publish("numba", "0.62", *requires)
    assert answer(project.plan(PIN)) == expected


@pytest.mark.parametrize(
    ("beside", "version", "options"),
    [
        pytest.param("numba==0.61", "0.62", {}, id="an old one is pinned"),
        pytest.param("numba", "0.62", {"python": ">=3.12"}, id="one Python gets the old one"),
        pytest.param("numba", "0.62", {"yanked": True}, id="yanked"),
        pytest.param("numba", "0.62rc1", {}, id="a pre-release"),
    ],
)
def test_released_is_not_installed(project, beside, version, options):
    project.publish("numba", version, "numpy<2.4", **options)
    entry = project.plan(f"{beside}\n{PIN}")
    assert answer(entry) == "no"
    assert "numba 0.61 would be installed" in why(entry)


@pytest.mark.parametrize(("pinned", "expected"), [("0.61+cpu", "no"), ("0.62+cpu", "yes")])
def test_a_build_from_another_index_is_judged_by_its_public_release(project, pinned, expected):
    project.publish("numba", "0.62", "numpy<2.4")
    assert answer(project.plan(f"numba=={pinned}\n{PIN}")) == expected


def test_an_extra_that_is_asked_for_counts(project):
    project.publish("numba", "0.62", "numpy", 'numpy<2.3; extra == "cuda"')
    assert answer(project.plan(f"numba[CUDA]\n{PIN}")) == "no"


def test_an_ancient_release_without_a_cap_is_no_evidence(project):
    project.publish("numba", "0.5", "numpy")
    assert answer(project.plan(f"numba\n{PIN}")) == "no"


def test_metadata_that_never_objected_says_nothing(project):
    project.publish("six", "1.0", "numpy")
    project.publish("six", "1.1", "numpy")
    entry = project.plan("# Until: six supports numpy>=2\nnumpy<2\n")
    assert found(entry, "stuck")
    assert "`Until: six>=VERSION`" in why(entry)


def test_an_objection_many_releases_ago_is_found(project):
    for patch in range(30):
        project.publish("numba", f"0.62.{patch}", "numpy")
    assert answer(project.plan(PIN)) == "yes"


def test_a_release_without_metadata_is_unknown(project):
    project.publish("numba", "0.62", tags=())
    assert answer(project.plan(PIN)) == "unknown"


def test_the_pull_request_opens_with_the_evidence(project):
    project.publish("numba", "0.62", "numpy>=1.24,<2.4", day="2025-09-18")
    config = 'pins.numpy = { policy = "keep", until.supports = { by = "Numba", what = "numpy>=2.3" } }'
    body = project.plan("numpy>=2.2,<2.3\n", config)["pull_request"]["body"]
    assert "numba 0.62 (released 2025-09-18) allows `numpy>=1.24,<2.4`" in "\n".join(body.splitlines()[:5])


def test_the_evidence_is_there_as_fields(project):
    project.publish("numba", "0.62", "numpy<2.4", day="2025-09-18")
    (evidence,) = decision(project.plan(PIN), "numpy")["until"]["evidence"]
    assert [list(release.values()) for release in evidence["releases"]] == [
        ["numba", "0.62", "2025-09-18", "numpy<2.4"]
    ]


def test_cells_that_install_different_releases_name_each(project):
    project.publish("numba", "0.62", "numpy<2.4")
    project.publish("numba", "0.63", "numpy<2.5", python=">=3.12")
    text = why(project.plan(PIN))
    assert "on 3.11, numba 0.62 allows" in text
    assert "numba 0.63 allows" in text


FILES = {
    "pyproject.toml": '[project]\nname = "app"\ndependencies = [\n  "BESIDE",\n  # UNTIL\n  "PIN",\n]\n',
    "setup.py": 'setup(\n  install_requires=[\n    "BESIDE",\n    # UNTIL\n    "PIN",\n  ],\n)\n',
    "setup.cfg": "[options]\ninstall_requires =\n    BESIDE\n    # UNTIL\n    PIN\n",
    "tox.ini": "[testenv]\ndeps =\n    BESIDE\n    # UNTIL\n    PIN\n",
    "Dockerfile": 'FROM python\nRUN pip install "BESIDE"\n# UNTIL\nRUN pip install "PIN"\n',
    "setup.sh": '#!/bin/sh\npip install "BESIDE"\n# UNTIL\npip install "PIN"\n',
    "Makefile": 'deps:\n\tpip install "BESIDE"\n\t# UNTIL\n\tpip install "PIN"\n',
    "environment.yml": "dependencies:\n  - pip:\n    - BESIDE\n    # UNTIL\n    - PIN\n",
    ".github/workflows/ci.yml": (
        'jobs:\n  test:\n    steps:\n      - run: |\n          pip install "BESIDE"\n'
        '          # UNTIL\n          pip install "PIN"\n'
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_in_every_kind_of_file(project, name):
    def plan(beside):
        text = FILES[name].replace("BESIDE", beside).replace("UNTIL", UNTIL).replace("PIN", "numpy>=2.2,<2.3")
        return project.plan({name: text}, 'files = ["**"]', file=None)

    project.publish("numba", "0.62", "numpy<2.4")
    assert answer(plan("numba==0.61")) == "no"
    assert answer(plan("numba>=0.61")) == "yes"
    lifted = project.applied(name)
    assert "numpy>=2.2" in lifted
    assert "<2.3" not in lifted
    assert "Until" not in lifted


def test_ranges_that_overlap_only_where_there_is_no_release(project):
    project.publish("numba", "0.60", "numpy<2.1")
    for version in ("2.2.6", "2.3.0"):
        project.publish("numpy", version)
    pin = "# Until: numba supports numpy>2.2.6\nnumpy<=2.2.6\n"
    assert answer(project.plan(pin)) == "no"
    project.publish("numba", "0.62", "numpy<2.4")
    assert answer(project.plan(pin)) == "yes"


def test_a_neighbour_that_holds_the_package_back_is_named(project):
    project.publish("numpy", "2.2")
    project.publish("numba", "0.62", "numpy<2.4")
    project.publish("librosa", "1", "numba<0.62")
    text = why(project.plan(f"librosa\n{PIN}"))
    assert text.startswith("numba 0.61 would be installed beside librosa 1 (which requires `numba<0.62`)")


@pytest.mark.parametrize(
    ("then", "now", "verdict"),
    [
        pytest.param("==2.2", "==2.2", "keep kept-by-policy", id="the release that it broke"),
        pytest.param("==2.2", "==2.3", "drop on-trial", id="a newer one, which was out already"),
        pytest.param("<2.3", "<2.3", "keep kept-by-policy", id="only a patch of an old series"),
        pytest.param("<3", "<3", "keep kept-by-policy", id="the newest of that day"),
        pytest.param("", "", "drop on-trial", id="a newer one since"),
        pytest.param("==2.0", "==2.2", "drop condition-met", id="the release of that day objected"),
        pytest.param(None, "==2.2", "drop condition-met", id="the cap came with its file"),
    ],
)
def test_metadata_that_allowed_it_when_the_cap_came_proves_nothing(project, then, now, verdict):
    project.publish("werkzeug", "2", day="2020-01-01")
    project.publish("werkzeug", "3", day="2020-12-01")
    project.publish("flask", "2.0", "werkzeug<3", day="2020-01-01")
    days = {"2.2": "2020-06-01", "2.2.1": "2021-03-01", "2.3": "2020-12-01", "3.0": "2021-06-01"}
    for version, day in days.items():
        project.publish("flask", version, "werkzeug>=2", day=day)
    repository, pin = Repository(project.work), "# Until: flask supports werkzeug>=3\nwerkzeug<3\n"
    repository.commit("Start", {"README": ""} if then is None else {"req.txt": f"flask{then}\n"})
    repository.commit("Cap", {"req.txt": f"flask{then or ''}\n{pin}"})
    repository.commit("Move on", {"req.txt": f"flask{now}\n{pin}"})
    repository.write()
    entry = project.plan({}, python=["3.12"], platforms=["linux-x86_64"])
    assert verdicts(entry)["werkzeug"] == verdict
