"""One small lock of each kind. All hold the same packages."""

LOCKS = {
    "uv.lock": """\
version = 1
revision = 3

[[package]]
name = "app"
source = { editable = "." }
dependencies = [
    { name = "lib" },
    { name = "numpy", version = "1.26.4", marker = "python_full_version < '3.12'" },
    { name = "numpy", version = "2.1.0", marker = "python_full_version >= '3.12'" },
]

[package.dev-dependencies]
dev = [{ name = "typing-extensions", marker = "extra == 'group-3-app-dev'" }]

[[package]]
name = "colorama"
version = "0.4.6"
source = { registry = "https://index.example/simple" }
wheels = [
    { url = "https://index.example/colorama-0.4.6-py3-none-any.whl", hash = "sha256:00" },
]

[[package]]
name = "lib"
version = "1.0"
source = { git = "https://git.example/lib" }
dependencies = [{ name = "colorama", marker = "sys_platform == 'win32'" }, { name = "app" }]

[[package]]
name = "numpy"
version = "1.26.4"
source = { registry = "https://index.example/simple" }

[[package]]
name = "numpy"
version = "2.1.0"
source = { registry = "https://index.example/simple" }

[[package]]
name = "typing-extensions"
version = "4.12.2"
source = { registry = "https://index.example/simple" }
""",
    "poetry.lock": """\
[[package]]
name = "app"
version = "1"
source = { type = "directory", url = "app" }

[[package]]
name = "colorama"
version = "0.4.6"
groups = ["main", "dev"]
markers = {main = "sys_platform == 'win32' and extra == 'color'", dev = "sys_platform == 'win32'"}
files = [
    {file = "colorama-0.4.6-py3-none-any.whl", hash = "sha256:00"},
]

[[package]]
name = "lib"
version = "1.0"
source = { type = "git", url = "https://git.example/lib" }

[[package]]
name = "numpy"
version = "1.26.4"
markers = "python_full_version < '3.12'"

[[package]]
name = "numpy"
version = "2.1.0"
markers = "python_full_version >= '3.12'"

[[package]]
name = "typing_extensions"
version = "4.12.2"
groups = ["main", "dev"]
markers = {main = "python_version < '3.11'"}

[metadata]
lock-version = "2.1"
""",
    "pdm.lock": """\
[metadata]
lock_version = "4.5.0"

[[package]]
name = "app"
version = "1"
url = "file:///${PROJECT_ROOT}/app"

[[package]]
name = "colorama"
version = "0.4.6"
marker = "sys_platform == 'win32'"

[[package]]
name = "colorama"
version = "0.4.6"
extras = ["more"]

[[package]]
name = "lib"
version = "1.0"
git = "https://git.example/lib"

[[package]]
name = "numpy"
version = "1.26.4"
marker = "python_full_version < '3.12'"

[[package]]
name = "numpy"
version = "2.1.0"
marker = "python_full_version >= '3.12'"

[[package]]
name = "typing-extensions"
version = "4.12.2"
""",
    "Pipfile.lock": """\
{
    "_meta": {"pipfile-spec": 6},
    "default": {
        "app": {"editable": true, "path": "."},
        "colorama": {"hashes": [], "markers": "sys_platform == 'win32'", "version": "==0.4.6"},
        "lib": {"git": "https://git.example/lib"},
        "numpy": {"markers": "python_full_version < '3.12'", "version": "==1.26.4"},
        "typing_extensions": {"version": "==4.12.2"}
    },
    "docs": {
        "numpy": {"markers": "python_full_version >= '3.12'", "version": "==2.1.0"},
        "typing-extensions": {"version": "==4.12.2"}
    }
}
""",
    "pylock.toml": """\
lock-version = "1.0"

[[packages]]
name = "app"
directory = { path = "." }

[[packages]]
name = "colorama"
version = "0.4.6"
marker = "sys_platform == 'win32' and ('dev' in dependency_groups or 'color' in extras)"

[[packages]]
name = "lib"
vcs = { type = "git", url = "https://git.example/lib" }

[[packages]]
name = "numpy"
version = "1.26.4"
marker = "python_full_version < '3.12'"

[[packages]]
name = "numpy"
version = "2.1.0"
marker = "python_full_version >= '3.12'"

[[packages]]
name = "typing-extensions"
version = "4.12.2"
""",
}
