"""Says in the config's own words why msgspec refused it."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

import msgspec
from msgspec import inspect

from driftbot._config.schema import Config
from driftbot._util.safe_text import shorten

_STRING: tuple[type, str] = (str, "a string")
_SORTS: dict[type, tuple[type, str]] = {
    inspect.StructType: (dict, "a table"),
    inspect.DictType: (dict, "a table"),
    inspect.ListType: (list, "a list"),
    inspect.BoolType: (bool, "true or false"),
    inspect.IntType: (int, "a whole number"),
}


def nearest(word: str, known: Iterable[str]) -> str:
    return get_close_matches(word.lower(), list(known), 1, 0)[0]


def shape_fault(data: object, error: msgspec.ValidationError) -> str:
    return next(_faults(data, inspect.type_info(Config), ""), str(error))


def _faults(value: object, kind: inspect.Type, path: str) -> Iterator[str]:
    options = list(_options(kind))
    kind = next((option for option in options if _fits(value, option)), options[0])
    here = path or "the top level"
    if not _fits(value, kind):
        wanted = " or ".join(_SORTS.get(type(option), _STRING)[1] for option in options)
        hint = (
            "; put it in quotes, since an unquoted 3.10 is the number 3.1" if isinstance(value, float) else ""
        )
        yield f"{here} must be {wanted}, not {shorten(repr(value), 60)}{hint}"
    elif isinstance(kind, inspect.StructType) and isinstance(value, dict):
        fields = {field.name: field for field in kind.fields}
        for key in value:
            if key not in fields:
                yield f"unknown key {key!r} in {here}; the nearest valid key is {nearest(key, fields)!r}"
        for name, field in fields.items():
            if name in value:
                yield from _faults(value[name], field.type, f"{path}.{name}".lstrip("."))
            elif field.required:
                yield f"{here} lacks the key {name!r}"
    elif isinstance(kind, inspect.DictType) and isinstance(value, dict):
        for key, item in value.items():
            yield from _faults(item, kind.value_type, f"{path}.{key}")
    elif isinstance(kind, inspect.ListType | inspect.StrType) and kind.min_length and not value:
        yield f"{here} must not be empty"
    elif isinstance(kind, inspect.ListType) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _faults(item, kind.item_type, f"{path}[{index}]")
    elif isinstance(kind, inspect.LiteralType) and value not in kind.values:
        yield f"{here} is {value!r}; it must be {' or '.join(map(repr, kind.values))}"
    elif isinstance(kind, inspect.StrType) and kind.pattern and not re.search(kind.pattern, str(value)):
        yield f"{here} is {value!r}; it must match {kind.pattern}"
    elif isinstance(kind, inspect.DateType) and not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        yield f"{here} is {str(value)!r}; it must be a date such as 2027-03-01"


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
    return type(value) is _SORTS.get(type(kind), _STRING)[0]
