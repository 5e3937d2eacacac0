#!/usr/bin/env python3
"""Measures `ozma split` on one thread, and how well its manifest foresees a unit's search.

Speeds are samples for each second of CPU time, reading and writing included, at best of the runs.

  split.py --ozma build/ozma
"""

import argparse
import json
import shutil
import sys
from pathlib import Path

from timing import (
    SAMPLE_BYTES,
    SAMPLE_OPTIONS,
    Run,
    make_noise,
    print_table,
    program,
    run,
    scratch_folder,
)

CUTS = [
    "--units 4",
    "--units 10",
    "--units 16",
    "--units 50",
    "--units 64",
    "--units 256 --fft 1M --coherent --max-drift 100",
]
SEARCHES = [
    "--units 16",
    "--units 16 --max-drift 200",
    "--units 64 --fft 1M --coherent --max-drift 1k",
    "--units 16 --fft 4096 --find pulse,triplet",
]


def split(ozma: str, recording: Path, words: str) -> Run:
    units = recording.parent / "units"
    shutil.rmtree(units, ignore_errors=True)
    return run(
        [ozma, "split", "-q", str(recording), *SAMPLE_OPTIONS, *words.split(), "-o", str(units)]
    )


def time_split(options: argparse.Namespace, long: Path, short: Path, words: str) -> list[object]:
    short_mib = split(options.ozma, short, words).peak_mib
    runs = [split(options.ozma, long, words) for _ in range(options.repeats)]
    size = long.stat().st_size
    speed = size / SAMPLE_BYTES / min(result.cpu_seconds for result in runs) / 1e6
    written = sum(path.stat().st_size for path in (long.parent / "units").iterdir()) / size
    memory = [f"{mib:.0f}" for mib in (short_mib, runs[0].peak_mib)]
    return [f"`{words}`", f"{speed:.0f}", *memory, f"{written:.1f}"]


def time_search(ozma: str, recording: Path, words: str) -> list[object]:
    split(ozma, recording, words)
    units = recording.parent / "units"
    unit = json.loads((units / "manifest.json").read_text())["units"][0]
    search = [ozma, "search", "-q", "--device", "cpu", "--threads", "1"]
    result = run([*search, str(units / unit["file"]), "-o", str(units / "result.jsonl")])
    return [
        f"`{words}`",
        f"{unit['operations'] / result.cpu_seconds / 1e9:.0f}",
        f"{unit['memory_bytes'] / 2**20:.0f}",
        f"{result.peak_mib:.0f}",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ozma", type=program, default="ozma")
    parser.add_argument("--samples", type=float, default=2**28, help="of the longer recording")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--folder", help="for the recordings and their units")
    options = parser.parse_args()
    size = options.samples * SAMPLE_BYTES
    with scratch_folder(options.folder, 8 * size) as folder:
        long, short = folder / "long.bin", folder / "short.bin"
        make_noise(options.ozma, long, size)
        make_noise(options.ozma, short, size / 4)
        print_table(
            ["Options", "10^6 samples/s", "MiB, a quarter", "MiB, all", "Bytes out / in"],
            [time_split(options, long, short, words) for words in CUTS],
        )
        print_table(
            ["Options", "10^9 operations/s", "MiB foreseen", "MiB taken"],
            [time_search(options.ozma, short, words) for words in SEARCHES],
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
