#!/usr/bin/env python3
"""Times Ozma on simulated Green Bank data beside the floor and its peers, in Markdown tables.

plain       HDF5 to hits at 4 and 40 Hz/s, beside seticore
bitshuffle  the same file compressed, beside seticore
raw         GUPPI RAW to .fil at two FFT lengths, beside rawspec, whose output it must equal
memory      host memory for ten times the coarse channels
cpu         one coarse channel on one thread at 4 and 40 Hz/s, beside turboSETI

Each file holds a few tones that every search must find. A peer that is not named is left out.
Comparing with rawspec needs numpy. Build the programs first: make all scripts/bench/floor
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Optional

import filterbank
from timing import (
    GIB,
    Failure,
    describe_seconds,
    interleave,
    median_seconds,
    print_table,
    program,
    run,
    scratch_folder,
    search_stats,
    tune_floor,
)
from tones import COARSE_BYTES, SCAN_S, read_tones, recovered, turboseti_command

SNR = 10
# Strong and slow enough for searches that take one bin a row, and that stop short of 4 Hz/s.
TONES = "count=8,snr=300,drift=-3.5:3.5"
RAW_TONES = "count=8,db=15,drift=-1:1"
RAW_SAMPLES = 1 << 24  # of each channel: as many bytes as in a spectrogram's
RAW_SECONDS = RAW_SAMPLES / 2929687.5
RAW_PRODUCTS = [(1 << 20, 16), (1024, 1024)]  # FFT, average
TOLERANCE = 1e-5


class Job(NamedTuple):
    command: list[str]
    hits: Optional[Path] = None


class Bench:
    """One part's folder, and the faults that it has seen."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.truth = folder / "truth.csv"
        self.faults: list[str] = []

    def simulate(self, name: str, coarse: int, *more: str) -> Path:
        path = self.folder / name
        facts = ["--coarse", str(coarse), "--center", "8.4G", "--start", "2025-01-01T00:00:00Z"]
        files = ["--truth", str(self.truth), "-o", str(path)]
        made = run([self.options.ozma, "simulate", *facts, *more, *files])
        size = path.stat().st_size / GIB
        print(f"Coarse channels: {coarse}; {size:.3g} GiB in {self.folder.parent},", end=" ")
        print(f"made in {made.seconds:.1f} s.\n", flush=True)
        return path

    def search(self, path: Path, drift: int, on_one_core: bool = False) -> Job:
        hits = self.folder / f"ozma-{drift}.csv"
        limits = ["--max-drift", str(drift), "--snr", str(SNR)]
        device = [
            "--device",
            *(["cpu", "--threads", "1"] if on_one_core else [self.options.device]),
        ]
        return Job(
            [self.options.ozma, "search", str(path), *limits, *device, "-o", str(hits)], hits
        )

    def floor(self, path: Path) -> dict[str, Job]:
        return {"floor": Job(tune_floor(self.options.floor, path))} if self.options.floor else {}

    def describe_hits(self, name: str, job: Job, seconds: float) -> str:
        if not job.hits:
            return ""
        truth, hits = read_tones(self.truth), read_tones(job.hits)
        found = sum(recovered(truth, hits, seconds))
        if found < len(truth):
            self.faults.append(f"{name} found {found} of {len(truth)} tones")
        return f"{found} of {len(truth)}, in {len(hits)} hits"

    def measure(
        self, ours: dict[str, Job], others: dict[str, Job], repeats: int, seconds: float = SCAN_S
    ) -> None:
        """Times the jobs in turn, and relates each to the first of Ozma's and to the floor."""
        for job in ours.values():
            run(job.command)  # fills the kernel cache
        jobs = {**ours, **others}
        runs = interleave({name: job.command for name, job in jobs.items()}, repeats, others)
        self.faults += [f"{name} failed" for name in others if name not in runs]
        medians = {name: median_seconds(results) for name, results in runs.items()}
        first, floor = next(iter(medians.values())), medians.get("floor")
        print_table(
            ["job", f"wall s, median of {repeats}", "x first", "x floor", "host MiB", "tones"],
            [
                [
                    name,
                    describe_seconds(results),
                    f"{medians[name] / first:.2f}",
                    f"{medians[name] / floor:.2f}" if floor else "",
                    f"{max(result.peak_mib for result in results):.0f}",
                    self.describe_hits(name, jobs[name], seconds),
                ]
                for name, results in runs.items()
            ],
        )
        if floor:
            print(f"Floor on {runs['floor'][-1].output.strip()}.\n")
        self.print_stages({name: job for name, job in ours.items() if job.hits})

    def print_stages(self, searches: dict[str, Job]) -> None:
        stats = {name: search_stats(job.command, self.folder) for name, job in searches.items()}
        if not stats:
            return
        first = next(iter(stats.values()))
        print(f"Stages in seconds, from a run of their own on {first['device']}:\n")
        print_table(
            ["job", *first["stage_seconds"], "device MiB"],
            [
                [
                    name,
                    *(f"{seconds:.3f}" for seconds in facts["stage_seconds"].values()),
                    facts["peak_device_bytes"] >> 20,
                ]
                for name, facts in stats.items()
            ],
        )


def hdf5_part(bench: Bench, drifts: list[int], *more: str) -> None:
    options = bench.options
    path = bench.simulate("scan.h5", options.coarse, "--tones", TONES, *more)
    others = bench.floor(path)
    if options.seticore:
        hits = bench.folder / "seticore.dat"
        command = [options.seticore, str(path), "-M", "4", "-s", str(SNR), "--output", str(hits)]
        others["seticore, 4 Hz/s"] = Job(command, hits)
    ours = {f"Ozma, {drift} Hz/s": bench.search(path, drift) for drift in drifts}
    bench.measure(ours, others, options.repeats)


def compare_with_rawspec(bench: Bench, ours: Path, theirs: Path) -> None:
    keywords, worst = filterbank.compare(ours, theirs)
    header = "differ in " + "; ".join(keywords) if keywords else "agree"
    print(f"The headers {header}. The values differ by a relative {worst:.2g} at most.\n")
    if keywords or not worst <= TOLERANCE:
        bench.faults.append(f"{ours.name} is not what rawspec wrote")


def raw_part(bench: Bench) -> None:
    options = bench.options
    size = ["--samples", str(RAW_SAMPLES)]
    path = bench.simulate("scan.0000.raw", options.coarse, *size, "--tones", RAW_TONES)
    floor = bench.floor(path)
    for fft, average in RAW_PRODUCTS:
        ours, theirs = bench.folder / f"ozma-{fft}.fil", bench.folder / "scan.rawspec.0000.fil"
        shape = ["--fft", str(fft), "--average", str(average), "--device", options.device]
        command = [options.ozma, "spectrum", str(path), *shape, "-o", str(ours)]
        others = dict(floor)
        if options.rawspec:
            stem = str(bench.folder / "scan")
            others["rawspec"] = Job([options.rawspec, "-f", str(fft), "-t", str(average), stem])
        jobs = {f"Ozma, FFT {fft}, {average} summed": Job(command)}
        bench.measure(jobs, others, options.repeats)
        if theirs.exists():
            compare_with_rawspec(bench, ours, theirs)
            theirs.unlink()
    bench.measure({"Ozma, RAW to hits": bench.search(path, 4)}, floor, options.repeats, RAW_SECONDS)


def memory_part(bench: Bench) -> None:
    path = bench.simulate("wide.h5", 10 * bench.options.coarse, "--tones", TONES)
    bench.measure({"Ozma, 4 Hz/s": bench.search(path, 4)}, {}, 1)


def cpu_part(bench: Bench) -> None:
    path = bench.simulate("one.h5", 1, "--tones", TONES)
    ours = {f"Ozma, {drift} Hz/s": bench.search(path, drift, on_one_core=True) for drift in (4, 40)}
    others = {}
    if bench.options.turboseti:
        command = turboseti_command(bench.options.turboseti, path, SNR)
        others["turboSETI, 4 Hz/s"] = Job(command, path.with_suffix(".dat"))
    bench.measure(ours, others, bench.options.repeats)


# With the room that each needs, as a multiple of --coarse.
PARTS: dict[str, tuple[Callable[[Bench], None], float]] = {
    "plain": (lambda bench: hdf5_part(bench, [4, 40]), 1),
    "bitshuffle": (lambda bench: hdf5_part(bench, [4], "--compress"), 1),
    "raw": (raw_part, 1.25),
    "memory": (memory_part, 10),
    "cpu": (cpu_part, 1),
}


def run_part(options: argparse.Namespace, name: str) -> list[str]:
    """Returns its faults, so that the other parts still run."""
    part, room = PARTS[name]
    print(f"## {name}\n", flush=True)
    started = time.perf_counter()
    with scratch_folder(options.scratch, room * options.coarse * COARSE_BYTES) as folder:
        bench = Bench(options, folder)
        try:
            part(bench)
        except Failure as failure:
            bench.faults.append(str(failure))
    print(f"This part took {time.perf_counter() - started:.0f} s.\n", flush=True)
    return [f"{name}: {fault}" for fault in bench.faults]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("ozma", type=program, help="the path of ozma")
    parser.add_argument("parts", nargs="+", choices=PARTS, metavar="PART", help="see above")
    for name in ["floor", "seticore", "rawspec", "turboseti"]:
        parser.add_argument(f"--{name}", type=program, metavar="PATH")
    parser.add_argument("--device", default="opencl", help="for all parts but cpu (opencl)")
    parser.add_argument("--coarse", type=int, default=64, help="coarse channels of 64 MiB (64)")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each job (3)")
    parser.add_argument("--scratch", help="where the files go (/dev/shm if they fit, or TMPDIR)")
    options = parser.parse_args()
    if options.repeats < 1 or options.coarse < 1:
        parser.error("--repeats and --coarse must be above 0")
    faults = [fault for name in options.parts for fault in run_part(options, name)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
