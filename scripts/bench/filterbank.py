"""Compares two SIGPROC filterbank files of 32-bit floats. It shares no code with Ozma."""

import math
import struct
from pathlib import Path
from typing import BinaryIO, Union

TEXTS = {"source_name", "rawdatafile"}
REALS = {"fch1", "foff", "tstart", "tsamp", "src_raj", "src_dej", "az_start", "za_start"}
PIECE = 1 << 20  # values; small, since a child's peak memory counts its parent's

Value = Union[str, float]


def read_text(file: BinaryIO) -> str:
    return file.read(int.from_bytes(file.read(4), "little")).decode()


def read_header(file: BinaryIO) -> dict[str, Value]:
    header: dict[str, Value] = {}
    read_text(file)
    while (key := read_text(file)) != "HEADER_END":
        if key in TEXTS:
            header[key] = read_text(file)
        else:
            layout = struct.Struct("<d" if key in REALS else "<i")
            header[key] = layout.unpack(file.read(layout.size))[0]
    return header


def agree(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-14)
    return ours == theirs


def compare(ours: Path, theirs: Path) -> tuple[list[str], float]:
    """The keywords that differ, and the largest relative difference between values."""
    import numpy as np  # type: ignore[import-not-found, unused-ignore]

    with ours.open("rb") as first, theirs.open("rb") as second:
        a, b = read_header(first), read_header(second)
        keywords = [
            f"{key} {a.get(key)!r} against {b.get(key)!r}"
            for key in {**a, **b}
            if not agree(a.get(key), b.get(key))
        ]
        size = ours.stat().st_size - first.tell()
        if size == 0 or size != theirs.stat().st_size - second.tell():
            return keywords, math.inf
        worst = []
        for _ in range(0, size, 4 * PIECE):
            got, wanted = (np.frombuffer(file.read(4 * PIECE), "<f4") for file in (first, second))
            worst.append(np.max(np.abs(got - wanted) / np.abs(wanted)))
        return keywords, float(np.max(worst))
