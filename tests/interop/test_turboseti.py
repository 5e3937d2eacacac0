"""turboSETI searches a file that Ozma wrote, and the two .dat files are compared."""

import csv

import scans
from harness import ProgramTest
from turbo_seti.find_doppler.find_doppler import FindDoppler

HEADER_LINES = 9
COARSE_CHANNELS = 2


class SideBySide(ProgramTest):
    def read_dat(self, name):
        lines = (self.folder / name).read_text().splitlines()
        names = lines[HEADER_LINES - 2].removeprefix("#").split()
        rows = csv.reader(lines[HEADER_LINES:], delimiter="\t")
        return lines[:HEADER_LINES], [dict(zip(names, map(float, row[:-1]))) for row in rows]

    def test_both_report_the_same_lines(self):
        frame = scans.noise(4)
        # Slow enough for turboSETI, which sums one bin a row.
        for offset_hz, drift_hz_s in [(30e3, 0.1), (10e3, -0.14), (-20e3, 0.05)]:
            scans.add_tone(frame, scans.MIDDLE_HZ + offset_hz, drift_hz_s)
        frame.save_fil(str(self.folder / "in.fil"))
        self.ozma("extract", "in.fil", "--coarse-channels", str(COARSE_CHANNELS), "-o", "scan.h5")
        self.search("scan.h5", "--max-drift", "0.5", "-o", "ours.dat")
        FindDoppler(str(self.folder / "scan.h5"), 0.5, snr=15, out_dir=str(self.folder)).search()

        our_header, ours = self.read_dat("ours.dat")
        their_header, theirs = self.read_dat("scan.dat")
        self.assertEqual(our_header, their_header)
        self.assertEqual([hit["Coarse_Channel_Number"] for hit in theirs], [0, 0, 1])
        self.assertEqual(len(ours), len(theirs))
        # turboSETI's lines start on a bin, and their drifts are 0.0102 Hz/s apart.
        one_bin_mhz = (scans.BIN_HZ + 1) / 1e6
        tolerances = {
            "Top_Hit_#": 0,
            "Coarse_Channel_Number": 0,
            "Index": 1,
            "Drift_Rate": 0.015,
            "Uncorrected_Frequency": one_bin_mhz,
            "Corrected_Frequency": one_bin_mhz,
            "freq_start": one_bin_mhz,
            "freq_end": one_bin_mhz,
        }
        for our_hit, their_hit in zip(ours, theirs):
            for name, delta in tolerances.items():
                self.assertAlmostEqual(our_hit[name], their_hit[name], delta=delta, msg=name)
