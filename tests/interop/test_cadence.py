"""turboSETI loads Ozma's .dat files, and filters a cadence of them."""

import contextlib

import scans
from harness import ProgramTest
from turbo_seti.find_event.find_event import find_events, read_dat
from turbo_seti.find_event.find_event_pipeline import find_event_pipeline

SOURCES = ["HIP99427", "HIP100670", "HIP99427", "HIP99560", "HIP99427", "HIP99759"]
SCAN_S = 320

# The offset from the middle at the start of the cadence, the drift, and the scans that hold it.
TONES = {
    "beacon": (-30e3, -1.2, {0, 2, 4}),
    "satellite": (-20e3, 0.3, {0, 1, 2, 3, 4, 5}),
    "once": (-10e3, 2.0, {0}),
    "steady": (10e3, 0, {0, 2, 4}),
    "beside a burst": (20e3, 0.1, {0, 2, 4}),
}
BURSTS = {"beside a burst": (20.3e3, {3}), "on target": (30e3, {0, 2, 4})}


def signals_in(events):
    """Counts the rows by the signal that each lies on."""
    counts = {}
    lines = {name: (offset, drift) for name, (offset, drift, _) in TONES.items()}
    lines["burst"] = (BURSTS["on target"][0], 0)
    for _, event in events.iterrows():
        time_s = (float(event["MJD"]) - scans.START_MJD) * 86400 + scans.ROW_S / 2
        (name,) = (
            name
            for name, (offset, drift) in lines.items()
            if abs(event["Freq"] * 1e6 - scans.MIDDLE_HZ - offset - drift * time_s) < 5
            and abs(event["DriftRate"] - drift) < 0.03
        )
        counts[name] = counts.get(name, 0) + 1
    return counts


class Cadence(ProgramTest):
    def search_scan(self, index):
        frame = scans.noise(10 + index, SOURCES[index], start_s=index * SCAN_S)
        for offset, drift, present in TONES.values():
            if index in present:
                scans.add_tone(frame, scans.MIDDLE_HZ + offset + drift * index * SCAN_S, drift)
        for offset, present in BURSTS.values():
            if index in present:
                scans.add_burst(frame, scans.MIDDLE_HZ + offset)
        frame.save_h5(str(self.folder / f"scan{index}.h5"))
        self.search(f"scan{index}.h5", "-o", f"scan{index}.dat")
        return str(self.folder / f"scan{index}.dat")

    def test_each_level_of_the_filter_leaves_what_it_should(self):
        files = [self.search_scan(index) for index in range(len(SOURCES))]

        def left(level, **options):
            return signals_in(find_events(files, filter_threshold=level, **options))

        drifting = {"beacon": 3, "satellite": 3, "once": 1, "beside a burst": 3}
        self.assertEqual(left(1), drifting)
        self.assertEqual(left(1, check_zero_drift=True), {**drifting, "steady": 3, "burst": 3})
        self.assertEqual(left(2), {"beacon": 3, "once": 1})
        self.assertEqual(set(left(3)), {"beacon"})

        # The pipeline reads the spectrograms too, and sorts the scans by their start.
        (self.folder / "cadence.lst").write_text("\n".join(reversed(files)))
        with contextlib.chdir(self.folder):
            events = find_event_pipeline("cadence.lst", saving=False)
        self.assertEqual(set(signals_in(events)), {"beacon"})

    def test_the_header_is_read_back(self):
        first = read_dat(self.search_scan(0)).iloc[0]
        self.assertEqual((first["FileID"], first["Source"]), ("scan0.h5", "HIP99427"))
        self.assertEqual((first["RA"], first["DEC"]), ("17h47m15s", "-28d22m59.16s"))
        for name, wanted in {
            "MJD": scans.START_MJD,
            "DELTAT": scans.ROW_S,
            "DELTAF": -scans.BIN_HZ,
            "max_drift_rate": 4,
            "obs_length": scans.ROWS * scans.ROW_S,
        }.items():
            self.assertAlmostEqual(float(first[name]), wanted, 6, name)

    def test_hits_in_samples_and_no_hits_are_read(self):
        self.write_sigmf()
        self.search("sky.sigmf-meta", "-o", "sky.dat")
        hits = sorted(self.hits("sky.sigmf-meta"), key=lambda hit: hit["freq_hz"])
        table = read_dat(str(self.folder / "sky.dat"))
        self.assertEqual(len(table), 2)
        for (_, row), hit in zip(table.iterrows(), hits):
            self.assertAlmostEqual(row["Freq"] * 1e6, hit["freq_hz"], delta=0.51)
            self.assertAlmostEqual(row["SNR"] / hit["snr"], 1, 5)
            self.assertEqual((row["DriftRate"], row["ChanIndx"]), (0, hit["bin"]))
        self.search("sky.sigmf-meta", "--snr", "1e6", "-o", "sky.dat")
        self.assertTrue(read_dat(str(self.folder / "sky.dat")).empty)
