"""A changed copy of a record.

Records are msgspec's `Struct`s, since defining a dataclass takes about a millisecond of each start.
The few dataclasses, which hide a field, follow a Protocol or reach a lock tool's process, need
`dataclasses.replace`. mypy cannot tell the two apart, so the wrong one fails only when it runs.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # mypy checks the names and types of the changed fields only for this one.
    from dataclasses import replace
else:
    from msgspec.structs import replace

__all__ = ["replace"]
