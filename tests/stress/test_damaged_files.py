"""A damaged table's file gives a table or a message."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

from ppr.data import load_table, summarise
from ppr.errors import InputError

pytestmark = pytest.mark.long

FILES = Path(__file__).parents[1] / "data" / "files"


@pytest.mark.parametrize("name", ["unicode-text.txt", "european-excel.csv", "clean.parquet", "clean.ods"])
def test_flipped_bytes(name, tmp_path):
    rng, path = random.Random(0), tmp_path / name
    for _ in range(20):
        data = bytearray((FILES / name).read_bytes())
        for position in rng.sample(range(len(data)), 2):
            data[position] = rng.randrange(256)
        path.write_bytes(data)
        with suppress(InputError):
            frame = load_table(path).frame
            assert frame.height and len(summarise(frame)) == frame.width
