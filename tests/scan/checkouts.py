"""Working trees for the tests of `scan` and `init`."""

import os
import subprocess


def git(folder, *arguments, day="2020-01-01"):
    who = ("-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com")
    env = os.environ | {"GIT_AUTHOR_DATE": f"{day}T12:00:00Z"}
    subprocess.run(["git", "-C", folder, *who, *arguments], env=env, check=True, capture_output=True)


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def commit(folder, files, day="2020-01-01"):
    write(folder, files)
    git(folder, "init", "-b", "main")
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Change some files", day=day)
    return folder


def record_submodule(clone, path, commit_id):
    git(clone, "update-index", "--add", "--cacheinfo", f"160000,{commit_id},{path}")
    git(clone, "commit", "-m", "Add a submodule")
    git(clone, "push")
