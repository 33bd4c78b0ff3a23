"""Says in the config's own words why msgspec refused it."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec import inspect

from driftbot._config.other_bots import counterpart
from driftbot._config.schema import Config
from driftbot._util.safe_text import shorten
from driftbot._util.spelling import nearest


class _Sort(NamedTuple):
    """A sort of TOML value: what it is parsed into, and what a person calls it."""

    parsed_as: type
    name: str


_STRING = _Sort(str, "a string")
_SORTS: dict[type, _Sort] = {
    inspect.StructType: _Sort(dict, "a table"),
    inspect.DictType: _Sort(dict, "a table"),
    inspect.ListType: _Sort(list, "a list"),
    inspect.BoolType: _Sort(bool, "true or false"),
    inspect.IntType: _Sort(int, "a whole number"),
}


def shape_fault(data: object, error: msgspec.ValidationError) -> str:
    """The first fault in the data. msgspec's own words stand in for one that is not recognised."""
    return next(_faults(data, inspect.type_info(Config), ""), str(error))


def _faults(value: object, expected: inspect.Type, path: str) -> Iterator[str]:
    options = list(_options(expected))
    kind = next((option for option in options if _fits(value, option)), None)
    if kind is None:
        yield _wrong_sort(value, options, path)
    elif isinstance(kind, inspect.StructType) and isinstance(value, dict):
        yield from _table_faults(value, kind, path)
    elif isinstance(kind, inspect.DictType) and isinstance(value, dict):
        for key, item in value.items():
            yield from _faults(item, kind.value_type, f"{path}.{key}")
    elif isinstance(kind, inspect.ListType | inspect.StrType) and kind.min_length and not value:
        yield f"{path} must not be empty"
    elif isinstance(kind, inspect.ListType) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _faults(item, kind.item_type, f"{path}[{index}]")
    elif isinstance(kind, inspect.LiteralType) and value not in kind.values:
        yield f"{path} is {value!r}; it must be {' or '.join(map(repr, kind.values))}"
    elif isinstance(kind, inspect.EnumType) and value not in list(kind.cls):
        hint = _hint(str(value), [member.value for member in kind.cls], "value")
        yield f"{path} is {value!r}, which is not known; {hint}"
    elif isinstance(kind, inspect.StrType) and kind.pattern and not re.search(kind.pattern, str(value)):
        yield f"{path} is {value!r}; it must match {kind.pattern}"
    elif isinstance(kind, inspect.IntType) and isinstance(value, int):
        yield from _range_faults(value, kind, path)
    elif isinstance(kind, inspect.DateType) and not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        yield f"{path} is {str(value)!r}; it must be a date such as 2027-03-01"


def _range_faults(value: int, kind: inspect.IntType, path: str) -> Iterator[str]:
    if kind.ge is not None and value < kind.ge:
        yield f"{path} is {value}; it must be at least {kind.ge}"
    if kind.le is not None and value > kind.le:
        yield f"{path} is {value}; it must be at most {kind.le}"


def _wrong_sort(value: object, options: Iterable[inspect.Type], path: str) -> str:
    wanted = " or ".join(_sort_of(option).name for option in options)
    fault = f"{path} must be {wanted}, not {shorten(repr(value), 60)}"
    if isinstance(value, float):
        return f"{fault}; put it in quotes, since an unquoted 3.10 is the number 3.1"
    return fault


def _table_faults(table: dict[str, object], kind: inspect.StructType, path: str) -> Iterator[str]:
    here = path or "the top level"
    fields = {field.name: field for field in kind.fields}
    for key in table:
        if key not in fields:
            yield f"unknown key {key!r} in {here}; {counterpart(key) or _hint(key, fields, 'key')}"
    for name, field in fields.items():
        if name in table:
            yield from _faults(table[name], field.type, f"{path}.{name}".lstrip("."))
        elif field.required:
            yield f"{here} lacks the key {name!r}"


def _hint(word: str, known: Collection[str], noun: str) -> str:
    if meant := nearest(word, known):
        return f"the nearest valid {noun} is {meant!r}"
    return f"the valid {noun}s are {', '.join(known)}"


def _options(kind: inspect.Type) -> Iterator[inspect.Type]:
    if isinstance(kind, inspect.Metadata):
        yield from _options(kind.type)
    elif isinstance(kind, inspect.UnionType):
        for member in kind.types:
            yield from _options(member)
    elif not isinstance(kind, inspect.NoneType):
        yield kind


def _fits(value: object, kind: inspect.Type) -> bool:
    if isinstance(kind, inspect.LiteralType | inspect.DateType):
        return True
    return type(value) is _sort_of(kind).parsed_as


def _sort_of(kind: inspect.Type) -> _Sort:
    return _SORTS.get(type(kind), _STRING)
