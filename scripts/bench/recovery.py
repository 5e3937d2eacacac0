#!/usr/bin/env python3
"""Measures the share of simulated tones that Ozma and turboSETI recover, and draws it.

The data have Green Bank's fine resolution, and both programs search to 4 Hz/s. Each gets the
threshold at which pure noise gives it one false hit in a coarse channel. turboSETI needs about six
seconds for each coarse channel, of which there are four times --coarse. Needs matplotlib.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from timing import Failure, print_table, program, run, scratch_folder
from tones import COARSE_BYTES, Tone, read_tones, recovered, turboseti_command

# They then lie further apart than the 784 bins within which turboSETI keeps only one hit.
TONES_PER_COARSE = 500


class Program(NamedTuple):
    name: str
    search: Callable[[Path, float], list[Tone]]
    low_threshold: float  # at which noise gives it tens of hits in a coarse channel
    colour: str
    marker: str


class Panel(NamedTuple):
    title: str
    axis: str
    snr: str
    quantity: Callable[[Tone], float]
    edges: list[float]


PANELS = [
    Panel(
        "Tones of SNR 11",
        "drift, either way (Hz/s)",
        "11",
        lambda tone: abs(tone.drift),
        [step / 4 for step in range(17)],
    ),
    Panel(
        "Tones spread over ±4 Hz/s",
        "matched-filter SNR",
        "3:39",
        lambda tone: tone.snr,
        [*range(3, 11), *range(11, 40, 2)],
    ),
]

Curves = dict[str, list[float]]  # for each program, the percentage found between two edges


def programs_of(options: argparse.Namespace) -> list[Program]:
    def ozma(path: Path, snr: float) -> list[Tone]:
        hits = path.with_suffix(".csv")
        run(
            [
                options.ozma,
                "search",
                str(path),
                "--max-drift",
                "4",
                "--snr",
                str(snr),
                "-o",
                str(hits),
            ]
        )
        return read_tones(hits)

    def turboseti(path: Path, snr: float) -> list[Tone]:
        run(turboseti_command(options.turboseti, path, snr))
        return read_tones(path.with_suffix(".dat"))

    return [
        Program("Ozma", ozma, 5.5, "#0b6fb8", "o"),
        Program("turboSETI", turboseti, 7, "#d1580c", "s"),
    ]


def simulate(options: argparse.Namespace, path: Path, coarse: int, seed: int, *more: str) -> Path:
    facts = ["--coarse", str(coarse), "--seed", str(seed), "--start", "2025-01-01T00:00:00Z"]
    run([options.ozma, "simulate", *facts, *more, "-o", str(path)])
    return path


def threshold_for(searcher: Program, noise: Path, false_hits: int) -> float:
    hits = searcher.search(noise, searcher.low_threshold)
    if len(hits) <= false_hits:
        raise Failure(f"{searcher.name} found too little in noise to set its threshold")
    snrs = sorted((hit.snr for hit in hits), reverse=True)
    return round(statistics.mean(snrs[false_hits - 1 : false_hits + 1]), 3)


def curve(panel: Panel, truth: Sequence[Tone], found: Sequence[bool]) -> list[float]:
    values = [panel.quantity(tone) for tone in truth]
    return [
        100 * statistics.mean(hit for value, hit in zip(values, found) if low <= value < high)
        for low, high in zip(panel.edges, panel.edges[1:])
    ]


def draw(programs: Sequence[Program], results: Sequence[Curves], path: Path) -> None:
    import matplotlib.figure  # type: ignore[import-not-found, unused-ignore]

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ozma"})
    figure = matplotlib.figure.Figure(figsize=(8, 3), layout="constrained")
    plots = figure.subplots(1, len(PANELS), sharey=True)
    for plot, panel, curves in zip(plots, PANELS, results):
        middles = [(low + high) / 2 for low, high in zip(panel.edges, panel.edges[1:])]
        for one in programs:
            style = {"color": one.colour, "marker": one.marker, "markersize": 3.5}
            plot.plot(middles, curves[one.name], label=one.name, **style)
        plot.set(title=panel.title, xlabel=panel.axis, xlim=(0, panel.edges[-1]), ylim=(-3, 103))
        plot.grid(color="0.9")
        plot.spines[["top", "right"]].set_visible(False)
    plots[0].set_ylabel("recovered (%)")
    plots[0].legend(loc="center right", frameon=False)
    figure.savefig(path, metadata={"Date": None})


def measure(options: argparse.Namespace, folder: Path) -> None:
    programs = programs_of(options)
    noise = simulate(options, folder / "scan.h5", 2 * options.coarse, 1)
    thresholds = {one.name: threshold_for(one, noise, 2 * options.coarse) for one in programs}
    results: list[Curves] = []
    rows = []
    truth_path = folder / "truth.csv"
    for seed, panel in enumerate(PANELS, 2):
        tones = f"count={TONES_PER_COARSE * options.coarse},snr={panel.snr},drift=-4:4"
        content = ["--tones", tones, "--truth", str(truth_path)]
        path = simulate(options, folder / "scan.h5", options.coarse, seed, *content)
        truth = read_tones(truth_path)
        results.append({})
        for one in programs:
            hits = one.search(path, thresholds[one.name])
            found = recovered(truth, hits)
            results[-1][one.name] = curve(panel, truth, found)
            share = f"{sum(found)} of {len(truth)} ({statistics.mean(found):.1%})"
            rows.append([panel.snr, one.name, thresholds[one.name], share, len(hits) - sum(found)])
    print_table(["tones' SNR", "program", "threshold", "recovered", "other hits"], rows)
    draw(programs, results, options.figure)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("ozma", type=program, help="the path of ozma")
    parser.add_argument("turboseti", type=program, help="the path of turboSETI")
    parser.add_argument("figure", type=Path, help="the .svg or .png to write")
    parser.add_argument("--coarse", type=int, default=4, help="coarse channels for each panel (4)")
    parser.add_argument("--scratch", help="where the files go (/dev/shm if they fit, or TMPDIR)")
    options = parser.parse_args()
    if options.coarse < 1:
        parser.error("--coarse must be above 0")
    try:
        with scratch_folder(options.scratch, 3 * options.coarse * COARSE_BYTES) as folder:
            measure(options, folder)
    except Failure as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
