#!/usr/bin/env python3
"""Times Ozma on SETI@home work units and checks its results, in Markdown tables.

Each NAME.wu needs the stock application's NAME.result.sah beside it. The times are those of whole
processes, with the kernels cached. A job that fails does not stop the others.

  units.py --ozma build/ozma data/full/*.wu
  units.py --ozma build/ozma data/full/16dc18ab*.wu --lengths
  units.py --ozma build/ozma --device cpu --threads 1,2 --at-once 8 data/short/*.wu
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import Failure, describe_seconds, print_table, program, run, scratch_folder

STAGES = ["load", "spectra", "long_spectra", "autocorr", "gaussian", "triplet", "pulse", "detect"]
SAMPLED_PAIRS = 4000

Row = list[object]


def search(options: argparse.Namespace, unit: Path, threads: str, stem: Path) -> list[str]:
    command = [options.ozma, "search", str(unit), "-q", "--device", options.device]
    command += ["--threads", threads] if threads else []
    command += ["--memory", options.memory] if options.memory else []
    return [*command, "-o", f"{stem}.sah"]


def count_pairs(options: argparse.Namespace, unit: Path) -> int:
    return int(json.loads(run([options.ozma, "info", "--json", str(unit)]).output)["pairs"])


def time_unit(options: argparse.Namespace, unit: Path, threads: str, stem: Path) -> Row:
    """Timing the stages slows a GPU, so there the first run only warms the cache and gives them."""
    command = search(options, unit, threads, stem)
    runs = [run([*command, "--stats", f"{stem}.json"], options.limit)]
    stats = json.loads(Path(f"{stem}.json").read_text())
    if options.device != "cpu" and options.repeats > 0:
        runs = [run(command, options.limit) for _ in range(options.repeats)]
    stock = unit.with_suffix(".result.sah")
    verdict = subprocess.run(
        [options.ozma, "compare", f"{stem}.sah", str(stock)],
        capture_output=True,
        text=True,
        check=False,
    )
    if verdict.returncode != 0:
        print(verdict.stdout + verdict.stderr, file=sys.stderr)
    return [
        unit.stem[:20],
        stats["device"] + (f" x{threads}" if threads else ""),
        count_pairs(options, unit),
        describe_seconds(runs),
        f"{runs[-1].cpu_seconds:.1f}",
        *(f"{stats['stage_seconds'][stage]:.3f}" for stage in STAGES),
        f"{runs[-1].peak_mib:.0f}",
        f"{stats['peak_device_bytes'] / 2**20:.0f}",
        f"{stats['bytes_from_device'] / 2**20:.1f}",
        verdict.stdout.strip() if verdict.returncode == 0 else "FAILED",
    ]


def time_length(options: argparse.Namespace, unit: Path, length: int, stem: Path) -> Row:
    """A copy of the unit keeps the rates of one length, or a fair sample of them."""
    copy = Path(f"{stem}.wu")
    text = re.sub(
        rb"(?<=<fft_len_flags>)\d+",
        lambda flags: b"%d" % (int(flags[0]) & length),
        unit.read_bytes(),
    )
    copy.write_bytes(text)
    share = min(options.pairs / count_pairs(options, copy), 1)
    copy.write_bytes(
        re.sub(rb"(?<=<chirp_limit>)[^<]+", lambda limit: b"%g" % (float(limit[0]) * share), text)
    )
    pairs = count_pairs(options, copy)
    run(
        [*search(options, copy, options.threads[0], stem), "--stats", f"{stem}.json"], options.limit
    )
    seconds = json.loads(Path(f"{stem}.json").read_text())["stage_seconds"]
    return [unit.stem[:20], length, pairs, *(f"{1e6 * seconds[s] / pairs:.1f}" for s in STAGES[1:])]


def attempt(job: Callable[[], Row]) -> Row:
    try:
        return job()
    except Failure as failure:
        print(failure, file=sys.stderr)
        return ["FAILED"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("units", nargs="+", type=Path)
    parser.add_argument("--ozma", type=program, default="build/ozma")
    parser.add_argument("--device", default="opencl")
    parser.add_argument("--threads", type=lambda text: text.split(","), default=[""])
    parser.add_argument("--memory", help="as for ozma search")
    parser.add_argument("--repeats", type=int, default=1, help="timed runs on OpenCL")
    parser.add_argument("--at-once", type=int, default=1, help="jobs that run side by side")
    parser.add_argument("--limit", type=float, default=600, help="seconds for one run")
    parser.add_argument(
        "--lengths",
        nargs="?",
        const=",".join(str(1 << bits) for bits in range(3, 18)),
        help="give microseconds a pair for each stage, at each of these FFT lengths",
    )
    parser.add_argument("--pairs", type=int, default=SAMPLED_PAIRS, help="at most, for a length")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    with scratch_folder(None, 1e8) as folder, ThreadPoolExecutor(options.at_once) as pool:

        def run_job(number: int, job: tuple[Path, str]) -> Row:
            unit, variant = job
            stem = folder / str(number)
            if options.lengths:
                return attempt(lambda: time_length(options, unit, int(variant), stem))
            return attempt(lambda: time_unit(options, unit, variant, stem))

        variants = options.lengths.split(",") if options.lengths else options.threads
        jobs = [(unit, variant) for variant in variants for unit in options.units]
        rows = list(pool.map(run_job, range(len(jobs)), jobs))
    if options.lengths:
        print_table(["unit", "FFT", "pairs", *STAGES[1:]], rows)
    else:
        sizes = ["host MiB", "device MiB", "MiB read"]
        print_table(["unit", "device", "pairs", "s", "CPU s", *STAGES, *sizes, "result"], rows)
    return int(any("FAILED" in row for row in rows))


if __name__ == "__main__":
    sys.exit(main())
