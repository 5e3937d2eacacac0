"""Ozma reads the GUPPI RAW that setigen writes."""

import itertools

import blimpy
import numpy as np
from harness import CPU, ProgramTest
from setigen import voltage

COARSE_HZ, COARSE_CHANNELS, FIRST_COARSE = 1024, 4, 2
BRANCHES = 16
BASE_HZ = 6e9
BLOCKS, BLOCK_SAMPLES = 4, 4096
FFT = 256
# From the base, in the direction of the channels: in the second coarse channel that is recorded.
TONE_HZ = 3 * COARSE_HZ + 200


class Voltages(ProgramTest):
    def record(self, ascending, bits=8, drift_hz_s=0):
        """Writes a sequence of two files, and returns the frequency at which its tone starts."""
        freq_hz = BASE_HZ + (TONE_HZ if ascending else -TONE_HZ)
        antenna = voltage.Antenna(COARSE_HZ * BRANCHES, BASE_HZ, ascending, num_pols=2, seed=1)
        for stream in antenna.streams:
            stream.add_noise(v_mean=0, v_std=1)
            stream.add_constant_signal(freq_hz, drift_hz_s, level=0.05)
        backend = voltage.RawVoltageBackend(
            antenna,
            voltage.RealQuantizer(),
            voltage.PolyphaseFilterbank(num_taps=8, num_branches=BRANCHES),
            voltage.ComplexQuantizer(target_fwhm=4 * bits - 10, num_bits=bits),
            start_chan=FIRST_COARSE,
            num_chans=COARSE_CHANNELS,
            block_size=BLOCK_SAMPLES * COARSE_CHANNELS * bits // 2,
            blocks_per_file=BLOCKS // 2,
            num_subblocks=1,
        )
        # The package on PyPI lacks its header template.
        options = {"header_dict": {}, "load_template": False, "verbose": False}
        backend.record(str(self.folder / "scan"), None, BLOCKS, "num_blocks", **options)
        return freq_hz

    def test_the_spectrum_of_a_sequence_peaks_at_the_tone(self):
        for ascending, bits in itertools.product((False, True), (4, 8)):
            with self.subTest(ascending=ascending, bits=bits):
                freq_hz = self.record(ascending, bits)
                shape = ("--fft", str(FFT), "--average", "4")
                self.ozma("spectrum", "scan.0000.raw", *CPU, *shape, "-o", "scan.h5")
                found = blimpy.Waterfall(str(self.folder / "scan.h5"))
                rows = BLOCKS * BLOCK_SAMPLES // (4 * FFT)
                self.assertEqual(found.data.shape, (rows, 1, COARSE_CHANNELS * FFT))
                self.assertEqual(found.header["nfpc"], FFT)
                peaks = np.argmax(found.data.reshape(2, rows // 2, -1).sum(axis=1), axis=1)
                np.testing.assert_allclose(found.get_freqs()[peaks] * 1e6, freq_hz, 0, 0.01)

    def test_a_drifting_tone_is_found(self):
        for ascending in (False, True):
            with self.subTest(ascending=ascending):
                freq_hz = self.record(ascending, drift_hz_s=3)
                (hit,) = self.hits("scan.0000.raw", "--fft", str(FFT), "--average", "4")
                self.assertEqual((hit["kind"], hit["time_s"]), ("tone", 0))
                self.assertAlmostEqual(hit["freq_hz"], freq_hz, delta=COARSE_HZ / FFT)
                self.assertAlmostEqual(hit["drift_hz_s"], 3, delta=0.3)
