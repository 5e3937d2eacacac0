"""turboSETI loads Ozma's .dat files, and filters a cadence of them."""

import scans
from harness import ProgramTest
from turbo_seti.find_event.find_event import read_dat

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
