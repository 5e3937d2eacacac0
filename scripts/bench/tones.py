"""Reads lists of tones, simulated or found, and tells which were recovered."""

import bisect
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# Green Bank's fine resolution, which is what `ozma simulate` makes by default.
BIN_HZ = 2929687.5 / 2**20
ROW_S = 51 / BIN_HZ
SCAN_S = 16 * ROW_S
COARSE_BYTES = 16 * 2**20 * 4


class Tone(NamedTuple):
    hz: float  # at the start of the recording
    drift: float
    snr: float


def read_tones(path: Path) -> list[Tone]:
    """From turboSETI's or seticore's .dat, or from Ozma's CSV of hits or of the truth."""
    with path.open() as file:
        if path.suffix == ".dat":
            rows = [line.split() for line in file if not line.startswith("#")]
            return [Tone(1e6 * float(row[3]), float(row[1]), float(row[2])) for row in rows]
        tones = []
        for row in csv.DictReader(file):
            drift = float(row["drift_hz_s"] or 0)
            hz = float(row["freq_hz"]) - drift * float(row["time_s"])
            tones.append(Tone(hz, drift, float(row["snr"] or "nan")))
        return tones


def recovered(truth: Sequence[Tone], hits: Sequence[Tone], seconds: float = SCAN_S) -> list[bool]:
    """For each tone, whether a hit lies within 5 bins and one row's sweep of it at half time."""
    middles = sorted(hit.hz + hit.drift * seconds / 2 for hit in hits)

    def is_found(tone: Tone) -> bool:
        middle, slack = tone.hz + tone.drift * seconds / 2, 5 * BIN_HZ + abs(tone.drift) * ROW_S
        return bisect.bisect(middles, middle - slack) < bisect.bisect(middles, middle + slack)

    return [is_found(tone) for tone in truth]


def turboseti_command(turboseti: str, path: Path, snr: float) -> list[str]:
    """Searches to 4 Hz/s, and writes the .dat beside the file."""
    return [
        turboseti,
        str(path),
        "-M",
        "4",
        "-s",
        str(snr),
        "-o",
        str(path.parent),
        "-l",
        "warning",
    ]
