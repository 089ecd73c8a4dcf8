"""The zip archive of a project: its manifest, its parts, its table, and the refusal of files that are not sound."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from ppr import __version__
from ppr.data import replacing
from ppr.data.limits import check_shape
from ppr.errors import InputError, PPRError
from ppr.store.codec import Packer, unpack
from ppr.store.migrations import current_version, migrate
from ppr.store.records import class_of
from ppr.task import Task

FORMAT = "ppr-workbench"
MANIFEST, TABLE = "manifest.json", "table.parquet"
MAX_UNPACKED = 4_000_000_000
MAX_DOCUMENT = 200_000_000  # parsed JSON takes about ten times the memory of its text
_PIECE = 1 << 22  # bytes between two looks at the task
_COMPRESS_UNDER = 8_000_000  # long runs of floats barely shrink, and take seconds to try


class _Pieces(io.BytesIO):
    """Keeps what it is given apart. Growing one buffer would hold the GIL, and so the window, while it is copied."""

    def __init__(self) -> None:
        self.pieces: list[memoryview] = []

    def write(self, data: Any) -> int:
        self.pieces.append(memoryview(data))
        return len(data)


class Writer:
    def __init__(self, archive: zipfile.ZipFile, task: Task) -> None:
        self._archive, self._task = archive, task
        self._digests: dict[str, str] = {}

    def part(self, name: str, value: Any) -> None:
        """Store a value as NAME.json and NAME.bin. None is stored by leaving the part out."""
        if value is None:
            return
        packer = Packer(self._task)
        document = packer.document(value)
        self._digests[name] = hashlib.sha256(document).hexdigest()
        self._member(f"{name}.json", [memoryview(document)], compress=True)
        if size := sum(map(len, packer.arrays)):
            self._member(f"{name}.bin", packer.arrays, compress=size < _COMPRESS_UNDER)

    def table(self, frame: pl.DataFrame) -> None:
        packed = _Pieces()
        frame.write_parquet(packed, compression="zstd", compression_level=1, statistics=False)
        self._member(TABLE, packed.pieces, compress=False)

    def finish(self) -> None:
        manifest = {"format": FORMAT, "version": current_version(), "written_by": __version__, "parts": self._digests}
        self._archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        _check_size(self._archive, "The project")  # never write a file that could not be opened

    def _member(self, name: str, chunks: Iterable[memoryview], compress: bool) -> None:
        self._archive.compression = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        with self._archive.open(name, "w", force_zip64=not compress) as member:
            for chunk in chunks:
                for start in range(0, len(chunk), _PIECE):
                    self._task.check()
                    member.write(chunk[start : start + _PIECE])


class Reader:
    def __init__(self, archive: zipfile.ZipFile, name: str, task: Task) -> None:
        self._archive, self._task = archive, task
        _check_size(archive, f"'{name}'")
        manifest = json.loads(self._member(MANIFEST)) if MANIFEST in archive.namelist() else {}
        if manifest.get("format") != FORMAT:
            raise InputError(f"'{name}' is not a PPR Workbench project.")
        self._version = manifest["version"]
        if self._version > current_version():
            raise InputError(
                f"'{name}' was saved by a newer PPR Workbench, in format {self._version}; this one reads formats up "
                f"to {current_version()}. Update the program to open it."
            )
        if self._version not in range(1, current_version() + 1):
            raise ValueError("its version is unknown")
        self._digests = manifest["parts"]

    def part(self, name: str, record: str) -> Any:
        document = self._member(f"{name}.json")
        if hashlib.sha256(document).hexdigest() != self._digests[name]:
            raise ValueError(f"{name}.json was changed after it was saved")
        data = self._member(f"{name}.bin") if f"{name}.bin" in self._archive.namelist() else bytearray()
        value = unpack(migrate(name, json.loads(document), self._version), memoryview(data), self._task)
        if not isinstance(value, class_of(record)):
            raise TypeError(f"{name}.json holds no {record}")
        return value

    def optional(self, name: str, record: str) -> Any:
        present = name in self._digests or f"{name}.json" in self._archive.namelist()
        return self.part(name, record) if present else None

    def table(self) -> pl.DataFrame:
        scan = pl.scan_parquet(io.BytesIO(self._member(TABLE)))
        check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        return scan.collect().rechunk()

    def _member(self, name: str) -> bytearray:
        if self._archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is packed in an unknown way")  # zipfile bounds the output of only these two
        data = bytearray()
        with self._archive.open(name) as member:
            while piece := member.read(_PIECE):
                self._task.check()
                data += piece
        return data


def _check_size(archive: zipfile.ZipFile, subject: str) -> None:
    members = archive.infolist()
    total = sum(member.file_size for member in members)
    longest = max((member.file_size for member in members if member.filename.endswith(".json")), default=0)
    for size, most, what in ((total, MAX_UNPACKED, "unpacked"), (longest, MAX_DOCUMENT, "in one JSON part")):
        if size > most:
            raise InputError(f"{subject} is too large: {size / 1e6:,.0f} MB {what}; the limit is {most / 1e6:,.0f} MB.")


@contextmanager
def writing(path: Path, task: Task) -> Iterator[Writer]:
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", compresslevel=1) as archive:
        writer = Writer(archive, task)
        yield writer
        writer.finish()


@contextmanager
def reading(path: Path, task: Task) -> Iterator[Reader]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"Could not open '{path}': {error.strerror}.") from error
    with stream:
        if stream.read(2) != b"PK":
            raise InputError(f"'{path.name}' is not a PPR Workbench project.")
        try:
            with zipfile.ZipFile(stream) as archive:
                yield Reader(archive, path.name, task)
        except PPRError:
            raise
        except (Exception, pl.exceptions.PanicException) as error:  # zipfile, json, numpy and polars each have theirs
            cause = "it is cut short or corrupt" if isinstance(error, zipfile.BadZipFile) else str(error)[:200]
            cause = f"a part is missing or unknown ({cause})" if isinstance(error, KeyError) else cause
            raise InputError(f"'{path.name}' is damaged and cannot be opened: {cause}.") from error
