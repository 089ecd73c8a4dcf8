"""Making the Linux bundle's libraries smaller."""

import struct
import subprocess
from filecmp import cmp
from os.path import relpath
from pathlib import Path
from tempfile import TemporaryDirectory

# Qt asks ICU only to sort file names, for which the rules common to all languages will do, and to name encodings.
# The other 30 MB are calendars, currencies and dictionaries for hundreds of languages.
ICU_KEPT = (b"/coll/root.res", b"/coll/res_index.res", b"/coll/ucadata.icu", b"/cnvalias.icu")
ICU_ALIGNMENT = 16


def shrink(folder: Path) -> None:
    libraries = [path for path in folder.rglob("*.so*") if not path.is_symlink()]
    # Libraries that a wheel's maker patched into `*.libs` would break if they were stripped.
    patched = [path for path in libraries if path.parent.suffix == ".libs"]
    subprocess.run(["strip", "--strip-unneeded", *set(libraries) - set(patched)], check=True)
    _link_copies(patched)
    for library in folder.rglob("libicudata.so.*"):
        _trim_icu(library)


def _link_copies(libraries: list[Path]) -> None:
    """numpy and scipy each bring the same Fortran runtime."""
    firsts: dict[str, Path] = {}
    for path in sorted(libraries):
        first = firsts.setdefault(path.name, path)
        if first != path and cmp(first, path, shallow=False):
            path.unlink()
            path.symlink_to(relpath(first, path.parent))


def _trim_icu(library: Path) -> None:
    """The library is one block of data under one symbol, so it is linked again around a smaller block."""
    symbol = f"icudt{library.suffix[1:]}_dat"
    with TemporaryDirectory() as name:
        block = Path(name, "block")
        subprocess.run(["objcopy", "--output-target=binary", "--only-section=.rodata", library, block], check=True)
        block.write_bytes(_fewer_items(block.read_bytes()))
        source = f'.section .rodata\n.balign {ICU_ALIGNMENT}\n.globl {symbol}\n{symbol}: .incbin "block"\n'
        subprocess.run(["as", "--noexecstack", "-o", "block.o"], input=source, text=True, cwd=name, check=True)
        subprocess.run(["ld", "-shared", "-soname", library.name, "-o", library, Path(name, "block.o")], check=True)


def _fewer_items(package: bytes) -> bytes:
    """An ICU package is a header, then a count and a table of where each item's name and data start."""
    (header_size,) = struct.unpack_from("<H", package)
    body = package[header_size:]
    (count,) = struct.unpack_from("<I", body)
    table = list(struct.iter_unpack("<II", body[4 : 4 + 8 * count]))
    ends = [start for _, start in table[1:]] + [len(body)]
    items = {body[at : body.index(0, at)]: body[start:end] for (at, start), end in zip(table, ends, strict=True)}
    kept = {name: data for name, data in items.items() if name.endswith(ICU_KEPT)}

    smaller = bytearray(struct.pack("<I", len(kept)) + bytes(8 * len(kept)))
    for number, (name, data) in enumerate(kept.items()):
        name_start = len(smaller)
        smaller += name + b"\0"
        smaller += bytes(-(header_size + len(smaller)) % ICU_ALIGNMENT)
        struct.pack_into("<II", smaller, 4 + 8 * number, name_start, len(smaller))
        smaller += data
    return package[:header_size] + smaller
