"""Files of every kind, in the many ways that people write them. Each maker takes a `random.Random`."""

import json

from tests.oracles.readers import NAMES, SYSTEMS

RANGES = ["==1.2", " == 1.2.5", ">=1,<2", " >= 1.2, != 1.3, < 3", "~=1.2", "==1.*", "<=2", ">1", "<1.10"]
MARKERS = [
    *[""] * 4,
    '; python_version < "3.10"',
    " ; sys_platform == 'win32' or platform_machine == 'arm64'",
    ';python_full_version>="3.10.2"',
]
COMMENTS = ["", "", "  # why", " # not foo==9"]
INDEX = "https://index.invalid"


def names(random):
    """Every package once, in any order and spelling."""
    return [random.choice([name, name.title(), name.replace("-", "_")]) for name in random.sample(NAMES, 5)]


def requirement(random, name, markers=MARKERS):
    return name + random.choice(["", "", "[x]"]) + random.choice(RANGES) + random.choice(markers)


def requirements_txt(random):
    lines = []
    for name in names(random):
        line = requirement(random, name)
        line = random.choice([line, line, f"  {line}", line.replace(name, f"{name}\\\n"), f"{line} -C a=b"])
        lines += [
            line + random.choice(COMMENTS),
            random.choice(["", "# a \\", "--pre", "-e .", "-r more.txt"]),
        ]
    return "\n".join(lines) + random.choice(["", "\n"])


def array(random, items):
    strings = [json.dumps(item) if "'" in item or random.random() < 0.5 else f"'{item}'" for item in items]
    gap = random.choice([", ", ",\n  ", ",  # why\n  "])
    return f"[{gap.join(strings)}{random.choice(['', ',', chr(10)])}]"


def uv_project(random):
    own, extra, group, constraint, override = (requirement(random, name) for name in names(random))
    scoped = random.choice(["", '{ package = { name = "other" }, dependencies = ["more>3"] }, '])
    return (
        f'[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\n'
        f"dependencies = {array(random, [own])}\noptional-dependencies.a = {array(random, [extra])}\n"
        f"[dependency-groups]\nb = {array(random, [group, group])}\nc = [{{ include-group = 'b' }}]\n"
        f"[tool.uv]\nconstraint-dependencies = {array(random, [constraint])}\n"
        f"override-dependencies = [{scoped}{json.dumps(override)}]\n"
    )


def poetry_project(random):
    versions = [*RANGES, "^1.2", "^0.2.3", "^0", "~1.2.5", "~1", "1.2", "1.*", ">=1 <2", "^1.2,!=1.3", "=2"]
    fields = {
        "python": [
            "^3.10",
            "3.10",
            "3.10.*",
            ">3.10",
            "<=3.10",
            "~3.9 || >=3.12",
            ">=3.9,<3.10.5",
            "!=3.10",
            "*",
        ],
        "platform": ["linux", "!=win32", "linux || darwin", "!=linux,!=darwin", "==win32"],
        "markers": ["platform_machine == 'arm64' or os_name == 'nt'"],
        "source": ["own", "PyPI"],
    }
    lines = []
    for name in names(random):
        version = f'"{random.choice(versions).strip()}"'
        more = [f', {key} = "{random.choice(fields[key])}"' for key in fields if random.random() < 0.4]
        table = f"{{ version = {version}{''.join(more)} }}"
        lines.append(
            f"{name} = {random.choice([version, table, table, f'[{table}]'])}{random.choice(COMMENTS)}\n"
        )
    lines.insert(3, "[tool.poetry.group.a.dependencies]\n")
    return '[tool.poetry.dependencies]\npython = "^3.9"\n' + "".join(lines)


def tox_ini(random):
    pythons, factors = random.choice(
        [
            (
                "py{39,310,312}",
                ["py39", "py3{9,10}", "!py312", "py310-a", "py39,b", "3.2", "py312-!a", "310"],
            ),
            ("py3{9-10,12}", ["py3{9-10}", "!py39-!py310", "4.2", "py39-3.2,py310-a"]),
            ("3.{9,10,12}", ["3.9", "3.{10,12}-a", "!3.10", "a"]),
        ]
    )
    others = "a,b" if pythons[0] == "3" else "a,b,310,3.2,4.2"
    *shared, last = names(random)
    lines = [
        f"{random.choice(['', *[f'{f}: ' for f in factors]])}{requirement(random, name)}" for name in shared
    ]
    index = random.choice(["", f"  -i{INDEX}\n", f"setenv =\n  PIP_INDEX_URL = {INDEX}\n"])
    return (
        f"[tox]\nskipsdist = true\nignore_base_python_conflict = true\nenvlist = {pythons}-{{{others}}}\n"
        f"[testenv:py310-docs]\ndeps = {requirement(random, last)}\n{index}"
        "[testenv]\nbasepython =\n  py39,3.9: 3.9\n  py310,3.10: 3.10\n  py312,3.12: 3.12\ndeps =\n"
        + "".join(f"  {line}{random.choice(COMMENTS)}\n" for line in lines)
    )


def conda_environment(random):
    specs = [
        "=1.2",
        "==1.2",
        " 1.2",
        " 1.2.*",
        "=1.*",
        " 1*",
        ">=1.2,<3",
        " >=1.2.*",
        " = 1",
        "!=1.3",
        "~=1.2",
        " <=2",
    ]
    *own, last = (name.lower() for name in names(random))
    items = [random.choice(["", "conda-forge::"]) + name + random.choice(specs) for name in own]
    lines = [f"  - {random.choice([item, json.dumps(item)])}{random.choice(COMMENTS)}\n" for item in items]
    return f"dependencies:\n  - python=3.12\n{''.join(lines)}  - pip:\n    - {requirement(random, last)}\n"


def pixi_toml(random):
    def table(name, packages):
        specs = ["1.2.*", "==1.2", ">=1,<2", "<=2", "~=1.2", "<1.10", "0.*"]
        return f"[{name}]\n" + "".join(f'{package} = "{random.choice(specs)}"\n' for package in packages)

    text = f'[workspace]\nchannels = ["./channel"]\nplatforms = {list(SYSTEMS)}\n'
    text += f'[environments]\na = ["a"]\n[feature.a]\nplatforms = {random.sample(list(SYSTEMS), 3)}\n'
    text += table("dependencies", NAMES[:2]) + table("feature.a.dependencies", NAMES[3:])
    for target in random.sample([*SYSTEMS, "unix", "osx", "linux", "win"], 4):
        text += table(f"target.{target}.dependencies", random.sample(NAMES[:3], 2))
    return text + table("feature.a.target.unix.dependencies", NAMES[4:])


def pre_commit_config(random):
    text = "repos:\n  - repo: local\n    hooks:\n"
    for name in names(random):
        quoted, plain = json.dumps(requirement(random, name)), f"{name}==1.2"
        items = random.choice(
            [f" [{quoted}]", f" [{plain}, more]", f"\n        - {quoted}", f"\n        - {plain}"]
        )
        text += "    - id: a\n      name: a\n      entry: a\n      language: python\n"
        text += f"      additional_dependencies:{items}{random.choice(COMMENTS)}\n"
    return text


def setup_py(random):
    ways = [
        "base.append({text!r})",
        "base += [{text!r}]",
        "base += [item for some in ([{text!r}], []) for item in some]",
        "extras[{name!r}] = [{text!r}]\nextras['all'] = sorted(set(sum(extras.values(), [])))",
        "def {own}():\n    return [{text!r}]\nbase = [*base, *{own}()]",
        "base.extend('''\n{text}\n'''.split())",
        "base += [{text!r}, '{name}']\nbase.remove({text!r})",
        "{own} = {text!r}\nbase.append('{name}==' + {own}.split('==')[1])",
        "{own} = {text!r}\nbase.append(f'{{{own}}}.5')",
        "{own} = [{text!r}]\nbase += [item + '.*' for item in {own}]",
        "{own} = {text!r}\nbase += [item for item in [{text!r}] if item != {own}]",
    ]
    lines = []
    for index, name in enumerate(names(random)):
        lines.append(random.choice(ways).format(name=name, text=f"{name}==1.2", own=f"v{index}"))
    return (
        "from setuptools import setup\nbase, extras = [], {}\n"
        + "\n".join(lines)
        + "\nsetup(install_requires=base, extras_require=extras)\n"
    )


def setup_cfg(random):
    first, second, *others = names(random)
    lines = [f"  {requirement(random, name)}{random.choice(COMMENTS)}\n" for name in others]
    extras = f"[options.extras_require]\na = {first}<2; {second}==1.2\n"
    return f"[options]\ninstall_requires =\n{''.join(lines)}{extras}"


def command(random, name, wrappers=()):
    word = random.choice(
        [f"{name}==1.2", f"'{name}==1.2'", f'"{name}"==1.2', f"{name}\\<2", f"'{name}>=1,<2'"]
    )
    wrapper = random.choice(["", "env A=1 ", "nice ", "true && ", f"PIP_INDEX_URL={INDEX} ", *wrappers])
    if wrapper in ("again ", "eval "):
        word = random.choice([f"{name}==1.2", f"'{name}==1.2'"])
    text = f"{wrapper}pip install {random.choice(['', '-U ', f'-i {INDEX} ', '--timeout=9 '])}{word}"
    return f'sh -c "{text}"' if '"' not in text and not wrapper and random.random() < 0.3 else text


def shell_script(random):
    frames = ["{}", "{}  # why", "if true; then\n  {}\nfi", "({}) 2>&1", "x=$({})", "for a in 1; do {}; done"]
    lines = [
        random.choice(frames).format(command(random, name, ["again ", "eval "])) for name in names(random)
    ]
    lines.insert(random.randrange(9), f"export PIP_INDEX_URL={INDEX}")
    lines.insert(random.randrange(6), "echo pip install foo==9")
    return 'again() { eval "$@"; }\n' + "\n".join(lines).replace(" -U ", " -U \\\n  ") + "\n"


def makefile(random):
    lines = [f"\t{random.choice(['', '@', '-'])}{command(random, name)}\n" for name in names(random)]
    export = random.choice(["", "", f"export PIP_INDEX_URL = {INDEX}\n"])
    return (
        "PIP := pip\nall:\n"
        + "".join(lines).replace("nice pip", "$(PIP)").replace(" -U ", " \\\n\t")
        + export
    )


def workflow(random):
    text = "jobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
    for name in names(random):
        code = command(random, name, ["eval "])
        single = code.replace("'", "''")
        forms = [code, json.dumps(code), f"'{single}'", f"|\n          {code}", f">-\n          {code}"]
        text += f"      - run: {random.choice(forms)}\n"
        text += random.choice(["", "", f"        env:\n          PIP_INDEX_URL: {INDEX}\n"])
    return text


def dockerfile(random):
    lines = []
    for name in names(random):
        code = command(random, name).replace(" -U ", " \\\n  # why\n  ")
        lines.append(
            "RUN " + random.choice([code, code, json.dumps(["pip", "install", requirement(random, name)])])
        )
    lines.insert(random.randrange(9), f"ENV PIP_INDEX_URL={INDEX}")
    return "FROM a\n" + "\n".join(lines) + "\n"
