"""Values to JSON and one run of array bytes, and back. Only the records of the format are ever built."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ppr.errors import InputError
from ppr.store.records import build, take_apart
from ppr.task import Task

DTYPES = frozenset({"|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8"})
_SMALL = 4096  # arrays of up to this many bytes are stored once if they are equal; larger, if they are the same
_CHUNK = 2000  # records turned into text at a time, because that holds the GIL


class Packer:
    def __init__(self, task: Task) -> None:
        self.records: list[dict[str, Any]] = []
        self.arrays: list[memoryview] = []
        self._task = task
        self._size = 0
        self._offsets: dict[bytes, int] = {}
        self._seen: dict[int, tuple[Any, Any]] = {}  # each object is kept alive, so that its id stays its own

    def document(self, value: Any) -> bytes:
        root = json.dumps(self._pack(value))
        chunks = (self.records[start : start + _CHUNK] for start in range(0, len(self.records), _CHUNK))
        records = ",".join(json.dumps(chunk, separators=(",", ":"))[1:-1] for chunk in chunks)
        return f'{{"root":{root},"records":[{records}]}}'.encode()

    def _pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, int | str):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value)}
        if isinstance(value, tuple):
            return [self._pack(item) for item in value]
        if isinstance(value, list):
            return {"list": [self._pack(item) for item in value]}
        if isinstance(value, Mapping):
            return {"map": [[self._pack(key), self._pack(item)] for key, item in value.items()]}
        if id(value) not in self._seen:
            self._seen[id(value)] = value, self._array(value) if isinstance(value, np.ndarray) else self._record(value)
        return self._seen[id(value)][1]

    def _record(self, value: Any) -> dict[str, int]:
        self._task.check()
        name, fields = take_apart(value)
        self.records.append({name: {field: self._pack(item) for field, item in fields.items()}})
        return {"record": len(self.records) - 1}

    def _array(self, array: np.ndarray) -> dict[str, list[Any]]:
        dtype = array.dtype.newbyteorder("<")
        if dtype.str not in DTYPES:
            raise InputError(f"An array of {array.dtype} cannot be saved: a result may hold only arrays of numbers.")
        # The order is kept, because it decides how sums are rounded.
        order: Any = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
        data = array.astype(dtype, copy=False).ravel(order).view(np.uint8).data
        offset = self._offsets.setdefault(bytes(data), self._size) if len(data) <= _SMALL else self._size
        if offset == self._size:
            padding = bytes(-len(data) % 8)
            self.arrays += [data, memoryview(padding)] if padding else [data]
            self._size += len(data) + len(padding)
        return {"array": [dtype.str, array.shape, order, offset]}


def unpack(document: dict[str, Any], data: memoryview, task: Task) -> Any:
    """The value that a `Packer` was given. A malformed document raises one of Python's ordinary errors."""
    records: dict[int, Any] = {}

    def array(spec: list[Any]) -> np.ndarray:
        dtype, shape, order, offset = spec
        if dtype not in DTYPES or min(shape, default=0) < 0:
            raise ValueError("an array has an unknown type or shape")
        # A view, so that no document can ask for more memory than its file holds.
        values = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape, order=order)
        return values.copy(order) if values.nbytes <= _SMALL else values

    tags: dict[str, Callable[[Any], Any]] = {
        "float": float,
        "list": lambda items: [value(item) for item in items],
        "map": lambda pairs: {value(key): value(item) for key, item in pairs},
        "array": array,
        "record": records.__getitem__,  # only earlier records exist, so there can be no cycle
    }

    def value(packed: Any) -> Any:
        if isinstance(packed, list):
            return tuple(map(value, packed))
        if isinstance(packed, dict):
            ((tag, content),) = packed.items()
            return tags[tag](content)
        return packed

    for position, record in enumerate(document["records"]):
        task.check()
        ((name, fields),) = record.items()
        records[position] = build(name, {field: value(item) for field, item in fields.items()})
    return value(document["root"])
