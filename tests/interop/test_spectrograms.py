"""blimpy reads the spectrograms that Ozma writes, and Ozma those of blimpy and setigen."""

import blimpy
import h5py
import numpy as np
import scans
from harness import CPU, RATE, ProgramTest, json_lines, samples

OUTPUTS = [("out.fil",), ("out.h5",), ("out.h5", "--compress")]


class SpectrogramTest(ProgramTest):
    def path(self, name):
        return str(self.folder / name)

    def is_bitshuffled(self, name):
        with h5py.File(self.path(name)) as file:
            return file["data"].id.get_create_plist().get_nfilters() > 0

    def assert_header(self, header, **wanted):
        for name, value in wanted.items():
            found = getattr(header[name], "value", header[name])
            if isinstance(value, float):
                self.assertAlmostEqual(found, value, delta=1e-13 * abs(value), msg=name)
            else:
                self.assertEqual(found, value, name)


class Writing(SpectrogramTest):
    def test_blimpy_reads_the_spectra_of_samples(self):
        fft, average = 1000, 16
        self.write_sigmf()
        values = (np.frombuffer(samples(), np.uint8) - 127.5) / 128
        rows = len(values) // (2 * fft * average)
        spectra = np.fft.fft(values.view(complex)[: rows * average * fft].reshape(rows, -1, fft))
        powers = np.fft.fftshift(abs(spectra) ** 2, axes=2).sum(axis=1)

        for output in OUTPUTS:
            with self.subTest(output):
                shape = ("--fft", str(fft), "--average", str(average))
                self.ozma("spectrum", "sky.sigmf-meta", *CPU, *shape, "-o", *output)
                found = blimpy.Waterfall(self.path(output[0]))
                np.testing.assert_allclose(found.data[:, 0], powers, rtol=1e-4)
                self.assert_header(
                    found.header,
                    fch1=1420 - RATE / 2e6,
                    foff=RATE / fft / 1e6,
                    nchans=fft,
                    tsamp=fft * average / RATE,
                    tstart=51544.5,
                    nifs=1,
                    nbits=32,
                )

    def test_a_copy_keeps_all_that_blimpy_read_in_the_original(self):
        scans.noise(1, source="Sgr B2").save_fil(self.path("in.fil"))
        original = blimpy.Waterfall(self.path("in.fil"))
        self.assertLess(original.header["src_dej"].degree, 0)
        header = {name: getattr(value, "value", value) for name, value in original.header.items()}
        for output in OUTPUTS:
            with self.subTest(output):
                self.ozma("extract", "in.fil", "--coarse-channels", "4", "-o", *output)
                found = blimpy.Waterfall(self.path(output[0]))
                np.testing.assert_array_equal(found.data, original.data)
                self.assert_header(found.header, **header)
                if output[0].endswith(".h5"):
                    self.assertEqual(found.header["nfpc"], scans.BINS // 4)
                    self.assertEqual(self.is_bitshuffled("out.h5"), "--compress" in output)

    def test_hdf5_names_its_writer(self):
        self.ozma("spectrum", "sky.wav", *CPU, "-o", "out.h5")
        with h5py.File(self.path("out.h5")) as file:
            self.assertEqual(f"ozma {file.attrs['VERSION_OZMA']}\n", self.ozma("--version")[0])
            labels = [axis.label for axis in file["data"].dims]
            self.assertEqual(labels, ["time", "feed_id", "frequency"])


class Reading(SpectrogramTest):
    def write_every_kind(self, frame):
        frame.save_fil(self.path("setigen.fil"))
        frame.save_h5(self.path("setigen.h5"))
        blimpy.Waterfall(self.path("setigen.h5")).write_to_fil(self.path("blimpy.fil"))
        blimpy.Waterfall(self.path("setigen.fil")).write_to_hdf5(self.path("blimpy.h5"))
        # Neither writes HDF5 without bitshuffle, so h5py unpacks a file of theirs.
        with h5py.File(self.path("blimpy.h5")) as old, h5py.File(self.path("plain.h5"), "w") as new:
            new.attrs.update(old.attrs)
            new.create_dataset("data", data=old["data"], chunks=True).attrs.update(
                old["data"].attrs
            )
        self.assertTrue(self.is_bitshuffled("blimpy.h5") and self.is_bitshuffled("setigen.h5"))
        return ["setigen.fil", "setigen.h5", "blimpy.fil", "blimpy.h5", "plain.h5"]

    def test_every_value_and_the_header_are_read(self):
        frame = scans.noise(2)
        for name in self.write_every_kind(frame):
            with self.subTest(name):
                (info,) = json_lines(self.ozma("info", "--json", name)[0])
                self.assertEqual((info["rows"], info["bins"]), (scans.ROWS, scans.BINS))
                self.assertAlmostEqual(abs(info["bin_hz"]), scans.BIN_HZ, 9)
                self.assertAlmostEqual(info["center_hz"], frame.fs.mean(), 3)
                self.assertAlmostEqual(info["row_s"], scans.ROW_S, 9)
                self.assertAlmostEqual(info["start_mjd"], scans.START_MJD, 9)
                self.ozma("extract", name, "-o", "copy.fil")
                copy = np.fromfile(self.path("copy.fil"), np.uint8)[-4 * frame.data.size :]
                wanted = frame.data[:, ::-1].astype(np.float32)
                np.testing.assert_array_equal(copy.view(np.float32), wanted.ravel())

    def test_setigens_tones_are_found_at_their_frequency_and_drift(self):
        tones = [(scans.MIDDLE_HZ - 20e3, -0.378), (scans.MIDDLE_HZ + 10e3, 3.1)]
        for ascending in (False, True):
            frame = scans.noise(3, ascending=ascending)
            for tone in tones:
                scans.add_tone(frame, *tone)
            for name in self.write_every_kind(frame):
                with self.subTest(name, ascending=ascending):
                    hits = sorted(self.hits(name), key=lambda hit: hit["freq_hz"])
                    self.assertEqual([hit["kind"] for hit in hits], ["tone", "tone"])
                    for hit, (freq_hz, drift_hz_s) in zip(hits, tones):
                        self.assertEqual((hit["time_s"], hit["source"]), (0, "HIP99427"))
                        self.assertAlmostEqual(hit["freq_hz"], freq_hz, delta=2 * scans.BIN_HZ)
                        self.assertAlmostEqual(hit["drift_hz_s"], drift_hz_s, delta=0.03)
