"""Small files of our own in the shape of TheRock's and PyTorch's, for config/therock.toml."""

TARGET = "external-builds/pytorch/requirements-test.txt"
UPSTREAM = ".ci/docker/requirements-ci.txt"
IMAGE = "dockerfiles/build_manylinux_x86_64.Dockerfile"
MATRIX = "build_tools/github_actions/configure_pytorch_release_matrix.py"
PROBED = "torch/testing/_internal/common_methods_invocations.py"
MAIN, NIGHTLY = "ROCm/TheRock@main", "pytorch/pytorch@nightly"
RELEASES = [f"ROCm/pytorch@release/2.{minor}" for minor in (12, 13, 14)]
UNFIXED, FIXED = "fill = {'value': -9}\n", "fill = {'value': 247 if dtype == torch.uint8 else -8}\n"

OWN = """\
pytest==9.0.3
# Newer NumPy breaks the tests.
# Source: pytorch/pytorch .ci/docker/requirements-ci.txt @ 1234abc
numpy==1.26.2; python_version < "3.13"
numpy==2.1.2; python_version >= "3.13"
psutil
"""
NEWEST = 'numpy==1.26.4; python_version < "3.13"\nnumpy==2.1.2; python_version >= "3.13"\npytest==7.3.2\n'
RELEASED = "numpy==2.1.2\npytest==7.3.2\npsutil==7.2.2\n"


def populate(host, own=OWN, newest=NEWEST, released=RELEASED):
    """The fix is on nightly only."""
    refs = [where.partition("@")[2] for where in RELEASES]
    matrix = f"RELEASE_STABLE_PYTORCH_REFS = {{'linux': {refs}, 'windows': {refs[1:]}}}\n"
    matrix += "RELEASE_PYTHON_VERSIONS = ['3.10', '3.11', '3.12', '3.13', '3.14']\n"
    host.commit(MAIN, {TARGET: own, MATRIX: matrix})
    host.commit(NIGHTLY, {UPSTREAM: newest, PROBED: FIXED})
    for where in RELEASES:
        host.commit(where, {UPSTREAM: released, PROBED: UNFIXED})


def add_build_files(host, index):
    """The image's meson is behind, and its aiobotocore needs an older boto3 than requirements.txt has."""
    image = "FROM python\nRUN pip install meson==1.6.0 aiobotocore==2.26.0\n"
    host.commit(
        MAIN,
        {
            "requirements.txt": "boto3==1.42.0\nmeson>=1.5.0\n",
            "tools/requirements.txt": "CppHeaderParser==2.7.4\nPyYAML==6.0.2\nwheel==0.46.2\n",
            IMAGE: image,
            "ci.sh": "pip install meson==1.7.0\n",
        },
    )
    for name, version in [("meson", "1.6.0"), ("meson", "1.7.0"), ("boto3", "1.41.0"), ("boto3", "1.42.0")]:
        index.publish(name, version)
    index.publish("aiobotocore", "2.26.0", requires=["boto3<1.42"])


def publish(index):
    for name, versions in {
        "numpy": "1.26.2 1.26.4 2.1.2",
        "pytest": "7.3.2 9.0.3",
        "psutil": "7.2.2",
    }.items():
        for version in versions.split():
            index.publish(name, version)
