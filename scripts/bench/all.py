#!/usr/bin/env python3
"""Runs every benchmark behind docs/performance.md, and prints their tables as one Markdown page.

Those for a GPU run if there is one. One that lacks a peer or its data is named as skipped, and one
that fails does not stop the others. Build the programs first: make all benchmarks

  all.py --build build --data ~/ozma-data --seticore seticore --rawspec rawspec
  all.py --build build --only search-cpu,split
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from timing import program, run

HERE = Path(__file__).resolve().parent
PEERS = ["seticore", "rawspec", "turboseti"]


class Benchmark(NamedTuple):
    name: str
    command: str  # a word in braces stands for a program or for files, and is needed
    needs: str = ""  # likewise, though the command does not name it


BENCHMARKS = [
    Benchmark("spectra", "spectra.sh {ozma}", "{gpu} {nvcc}"),
    Benchmark("prefix", "{active_prefix} {gpu}"),
    Benchmark("search-gpu", "search.py gpu {ozma} {floor} --repeats 3", "{gpu}"),
    Benchmark("search-cpu", "search.py cpu {ozma} {fftw_alone} --repeats 3"),
    Benchmark(
        "telescope-gpu",
        "telescope.py {ozma} plain bitshuffle raw voltages memory --floor {floor} {peers}",
        "{gpu}",
    ),
    Benchmark("telescope-cpu", "telescope.py {ozma} cpu {peers}"),
    Benchmark("recovery", "recovery.py {ozma} {turboseti} recovery.svg"),
    Benchmark("units-gpu", "units.py --ozma {ozma} {full_units}", "{gpu}"),
    Benchmark("units-cpu", "units.py --ozma {ozma} --device cpu --threads 1,2 {short_units}"),
    Benchmark("series", "{series} {gpu}"),
    Benchmark("polite", "polite.py --ozma {ozma} {full_units}", "{gpu}"),
    Benchmark("split", "split.py --ozma {ozma} --samples 134217728 --repeats 5"),
    Benchmark(
        "checkpoint-gpu", "checkpoint.py --ozma {ozma} --repeats 1 --device {gpu} {full_unit}"
    ),
    Benchmark(
        "checkpoint-cpu",
        "checkpoint.py --ozma {ozma} --repeats 1 --threads 1 --cpu-time {short_unit}",
    ),
    Benchmark("batch-gpu", "batch.py gpu {ozma} {floor}", "{gpu}"),
    Benchmark("small-files-gpu", "batch.py small {ozma} --device {gpu}"),
    Benchmark("small-files-cpu", "batch.py small {ozma}"),
    Benchmark("catalog", "sifting.py catalog --ozma {ozma}"),
    Benchmark("cadence", "sifting.py cadence --ozma {ozma}"),
    Benchmark("leaks", "sifting.py leaks --ozma {ozma}"),
    Benchmark("neighbours", "{neighbours} {gpu}"),
    Benchmark("families", "families.py --ozma {ozma}"),
    Benchmark("report", "report.py --ozma {ozma}", "{chromium}"),
]

Means = dict[str, list[str]]


def find_means(options: argparse.Namespace) -> Means:
    """What each word in braces stands for. One that is not at hand has no entry."""
    ozma = str(options.build / "ozma")
    devices = map(json.loads, run([ozma, "devices", "--json"]).output.splitlines())
    found = {
        "ozma": [ozma],
        "gpu": [device["id"] for device in devices if device["gpu"] and device["default"]],
        "nvcc": list(filter(None, [shutil.which("nvcc")])),
        "chromium": list(filter(None, map(shutil.which, ["chromium-headless-shell", "chromium"]))),
    }
    for source in HERE.glob("*.c"):
        built = options.build / "scripts/bench" / source.stem
        found[source.stem] = [str(built)] if built.exists() else []
    for length in ["full", "short"]:
        units = options.data.glob(f"setiathome/{length}/*.wu") if options.data else []
        found[f"{length}_units"] = sorted(map(str, units))
    peers = {name: getattr(options, name) for name in PEERS if getattr(options, name)}
    means = {name: words for name, words in found.items() if words}
    means |= {name: [path] for name, path in peers.items()}
    for length in ["full", "short"]:
        means[f"{length}_unit"] = [f"--unit={path}" for path in found[f"{length}_units"][-1:]]
    means["peers"] = [f"--{name}={path}" for name, path in peers.items()]
    return {f"{{{name}}}": words for name, words in means.items()}


def measure(benchmark: Benchmark, means: Means) -> bool:
    print(f"## {benchmark.name}\n", flush=True)
    words = benchmark.command.split()
    wanted = [word for word in words + benchmark.needs.split() if word.startswith("{")]
    if missing := [word.strip("{}") for word in wanted if word not in means]:
        print(f"Skipped, for want of: {', '.join(missing)}.\n")
        return True
    command = [part for word in words for part in means.get(word, [word])]
    command[0] = str(HERE / command[0])
    started = time.perf_counter()
    status = subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode
    ending = "ended" if status == 0 else f"FAILED with status {status}"
    print(f"\n`{shlex.join(command)}` {ending} after {time.perf_counter() - started:.0f} s.\n")
    return status == 0


def chosen_benchmarks(text: str) -> list[Benchmark]:
    known = {benchmark.name: benchmark for benchmark in BENCHMARKS}
    if unknown := [name for name in text.split(",") if name not in known]:
        raise argparse.ArgumentTypeError(f"{unknown[0]} is none of {', '.join(known)}")
    return [known[name] for name in text.split(",")]


def folder(text: str) -> Path:
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=folder, default="build", help="the build folder")
    parser.add_argument(
        "--data",
        type=folder,
        default=os.environ.get("OZMA_TEST_DATA"),
        help="has setiathome/full and setiathome/short (OZMA_TEST_DATA)",
    )
    parser.add_argument("--only", type=chosen_benchmarks, default=BENCHMARKS, metavar="NAME,...")
    for name in PEERS:
        parser.add_argument(f"--{name}", type=program, metavar="PATH")
    options = parser.parse_args()
    if not (options.build / "ozma").is_file():
        parser.error(f"{options.build} holds no ozma; name the build folder with --build")
    means = find_means(options)
    failed = [benchmark.name for benchmark in options.only if not measure(benchmark, means)]
    if failed:
        sys.exit(f"These failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
