"""Plain readers and writers of the formats, and a plain DFT. None shares code with Ozma."""

import array
import cmath
import json
import os
import random
import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
import harness

INTEGER_KEYS = {"machine_id", "telescope_id", "data_type", "nchans", "nbeams", "ibeam", "nbits"}
INTEGER_KEYS |= {"nifs", "barycentric", "pulsarcentric"}
TEXT_KEYS = {"source_name", "rawdatafile"}


def read_fil(path):
    """Returns the header, in its order, and the rows."""
    data = path.read_bytes()
    at = 0

    def take(layout):
        nonlocal at
        at += struct.calcsize(layout)
        return struct.unpack_from(layout, data, at - struct.calcsize(layout))[0]

    def text():
        return take(f"{take('<i')}s").decode()

    assert text() == "HEADER_START"
    header = {}
    while (key := text()) != "HEADER_END":
        header[key] = text() if key in TEXT_KEYS else take("<i" if key in INTEGER_KEYS else "<d")
    powers, bins = array.array("f", data[at:]), header["nchans"]
    assert len(powers) % bins == 0
    return header, [powers[first : first + bins] for first in range(0, len(powers), bins)]


def read_sigmf(path):
    """Returns the global fields, the captures and the bytes."""
    meta = json.loads(path.read_text())
    return meta["global"], meta["captures"], path.with_suffix(".sigmf-data").read_bytes()


def write_sigmf(path, datatype, rate, data, captures, channels=1):
    fields = {"core:datatype": datatype, "core:sample_rate": rate, "core:version": "1.2.5"}
    fields["core:num_channels"] = channels
    keys = ("core:sample_start", "core:frequency", "core:datetime")
    captures = [dict(zip(keys, capture)) for capture in captures]
    path.write_text(json.dumps({"global": fields, "captures": captures, "annotations": []}))
    path.with_suffix(".sigmf-data").write_bytes(data)


def pairs(values):
    return [complex(*pair) for pair in zip(values[::2], values[1::2])]


def floats_of(samples):
    return array.array("f", [part for x in samples for part in (x.real, x.imag)]).tobytes()


class Raw:
    """GUPPI RAW of random bytes. `parts` holds those of each coarse channel of each antenna."""

    def __init__(self, samples, coarse, *, antennas=1, polarisations=2, bits=8, step_mhz=0.25):
        self.samples, self.coarse, self.antennas = samples, coarse, antennas
        self.polarisations, self.bits, self.step_mhz = polarisations, bits, step_mhz
        size = samples * polarisations * bits // 4
        self.parts = [random.Random(part).randbytes(size) for part in range(coarse * antennas)]

    def write(self, paths, blocks_each):
        size = len(self.parts[0]) // (len(paths) * blocks_each)
        for number, path in enumerate(paths):
            with path.open("wb") as file:
                for block in range(number * blocks_each, (number + 1) * blocks_each):
                    file.write(self.header(block, size * len(self.parts)))
                    file.writelines(part[block * size : (block + 1) * size] for part in self.parts)

    def header(self, block, size):
        cards = {
            "BLOCSIZE": size,
            "OBSNCHAN": len(self.parts),
            "NANTS": self.antennas,
            "NPOL": 4 if self.polarisations == 2 else 1,
            "NBITS": self.bits,
            "OBSFREQ": 8400.5,
            "OBSBW": self.step_mhz * self.coarse,
            "TBIN": 1e-6 / abs(self.step_mhz),
            "PKTIDX": 16 * block,
            "STT_IMJD": 57650,
            "STT_SMJD": 21600,
            "STT_OFFS": 0.5,
            "RA_STR": "'17:10:03.984'",
            "DEC_STR": "'-12:10:58.8'",
            "SRC_NAME": "'Voyager 1'",
            "TELESCOP": "'GBT     '",
            "BEAM_ID": 3,
        }
        lines = [f"{key:8}= {value}" for key, value in cards.items()] + ["END"]
        return "".join(line.ljust(80) for line in lines).encode()

    def voltages(self, part, polarisation):
        """As rawspec scales them."""
        data = self.parts[part]
        if self.bits == 4:
            values = [(half ^ 8) - 8 for byte in data for half in divmod(byte, 16)]
        else:
            values = array.array("b" if self.bits == 8 else "h", data)
        unit = 32767 if self.bits == 16 else 127
        return pairs([max(value / unit, -1) for value in values])[
            polarisation :: self.polarisations
        ]


def power_rows(series, length, average, weights=None):
    """Sums over the series and over `average` spectra, from the most negative frequency up."""
    weights = weights or [1] * length
    kernels = [
        [w * cmath.exp(-2j * cmath.pi * k * n / length) for n, w in enumerate(weights)]
        for k in range(-(length // 2), length - length // 2)
    ]
    rows = []
    for first in range(0, len(series[0]) - length * average + 1, length * average):
        starts = range(first, first + length * average, length)
        pieces = [samples[start : start + length] for samples in series for start in starts]
        rows.append(
            [
                sum(abs(sum(map(complex.__mul__, kernel, piece))) ** 2 for piece in pieces)
                for kernel in kernels
            ]
        )
    return rows


class ExportTest(harness.ProgramTest):
    def spectrum(self, *words, **options):
        return self.ozma("spectrum", *harness.CPU, *words, **options)

    def fil(self, name):
        return read_fil(self.folder / name)

    def assert_refused(self, command, cases):
        before = self.contents()
        for words, status, cause in cases:
            with self.subTest(words):
                reader, writer = os.pipe()
                os.write(writer, harness.samples()[:200])
                os.close(writer)
                self.addCleanup(os.close, reader)
                said = self.ozma(command, *words.split(), status=status, stdin=reader)[1]
                self.assertIn(cause, said)
                self.assertEqual(self.contents(), before)
