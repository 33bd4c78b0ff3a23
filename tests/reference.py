"""Makes the manual's tables of config keys, commands and flags from the code. `make schema` runs it.

A page marks a table's place with `<!-- table: NAME -->`, and the rows below that line are replaced.
"""

import json
import re
from collections import defaultdict

import click
import msgspec

from driftbot._cli import main
from driftbot._config import schema
from tests.world import ROOT

PAGES = [ROOT / "docs/config.md", ROOT / "docs/commands.md"]


def table(heads, rows):
    text = ""
    for row in [heads, ["---"] * len(heads), *rows]:
        cells = [cell.replace("|", "\\|") for cell in row]
        text += f"| {' | '.join(cells)} |\n"
    return text


def key_rows(name, prefix=""):
    """A key with no description holds a table, which has its own place on the page."""
    definition = schema.json_schema()["$defs"][name]
    defaults = default_values(name)
    for key, field in definition["properties"].items():
        if "description" not in field:
            continue
        default = ""
        if key in definition["required"] and not prefix:
            default = "required"
        elif defaults[key] not in (None, "", []):
            default = f"`{json.dumps(defaults[key])}`"
        yield [f"`{prefix}{key}`", default, field["description"]]


def default_values(name):
    """The JSON Schema leaves out those that a factory makes."""
    defaults = {}
    for field in msgspec.structs.fields(getattr(schema, name)):
        value = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        defaults[field.name] = value if isinstance(value, str | int | list) else None
    return defaults


def keys(names):
    """Each name is a class of the schema, or `prefix.Class` for one that is shown among another's keys."""
    rows = []
    for name in names:
        prefix, dot, name = name.rpartition(".")
        rows += key_rows(name, prefix + dot)
    return table(["key", "default", "meaning"], rows)


def contexts():
    top = click.Context(main)
    return [click.Context(main.get_command(top, name), info_name=name) for name in main.list_commands(top)]


def commands():
    rows = []
    for context in contexts():
        usage = [context.info_name, *context.command.collect_usage_pieces(context)[1:]]
        rows.append([f"`{' '.join(usage)}`", context.command.help.strip().splitlines()[0]])
    return table(["command", "what it does"], rows)


def flags():
    """A flag that means the same in several commands gets one row, and those rows come first."""
    users = defaultdict(list)
    for context in contexts():
        for option in context.command.params:
            if isinstance(option, click.Option) and not option.hidden:
                flag, meaning = option.get_help_record(context)
                users[flag, " ".join(meaning.split())].append(context.info_name)
    everyone = [context.info_name for context in contexts()]
    rows = []
    for (flag, meaning), names in sorted(users.items(), key=lambda item: -len(item[1])):
        others = [name for name in everyone if name not in names]
        where = f"all but {', '.join(others)}" if len(others) < 4 else ", ".join(names)
        rows.append([where, f"`{flag}`", meaning])
    return table(["commands", "flag", "meaning"], rows)


def renewed(text):
    def fill(found):
        mark, name = found.groups()
        if name == "commands":
            return mark + commands()
        if name == "flags":
            return mark + flags()
        return mark + keys(name.split())

    return re.sub(r"(?m)^(<!-- table: (.*) -->\n)(?:\|.*\n)*", fill, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(renewed(page.read_text()))
