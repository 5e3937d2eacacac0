"""info, devices and bench, and a machine without OpenCL."""

import os
import unittest

from harness import CPU, RATE, SECONDS, ProgramTest, json_lines, samples


class Info(ProgramTest):
    def test_json_has_an_object_for_each_good_file(self):
        self.write_sigmf()
        (self.folder / "bare.cu8").write_bytes(samples())
        files = ["sky.sigmf-meta", "absent.wav", "bare.cu8"]
        out, err = self.ozma("info", "--json", *files, status=1)
        self.assertIn("absent.wav", err)
        sigmf, bare = json_lines(out)
        expected = {
            "file": "sky.sigmf-meta",
            "format": "sigmf",
            "kind": "samples",
            "duration_s": SECONDS,
            "center_hz": 1420e6,
            "start_mjd": 51544.5,
            "rate_hz": RATE,
            "samples": RATE * SECONDS,
            "channels": 1,
            "complex": True,
        }
        self.assertEqual({name: sigmf[name] for name in expected}, expected)
        for name in ("rate_hz", "duration_s", "center_hz", "start_mjd"):
            self.assertIsNone(bare[name])

    def test_text_follows_the_input_options(self):
        options = ["--center", "1420.405MHz", "--start", "51544.5", "--rate", "2.4M"]
        out = self.ozma("info", "sky.wav", *options)[0]
        self.assertIn("1.419205 GHz to 1.421605 GHz", out)
        self.assertIn("2000-01-01T12:00:00Z", out)
        self.assertIn("109 ms", out)
        self.assertIn("(real), 2 channels", self.ozma("info", "sky.wav", "--real")[0])


class Devices(ProgramTest):
    def test_one_device_is_the_default(self):
        devices = json_lines(self.ozma("devices", "--json")[0])
        self.assertEqual(devices[0]["id"], "cpu")
        self.assertEqual(sum(device["default"] for device in devices), 1)
        text = self.ozma("devices")[0]
        for device in devices:
            self.assertIn(device["name"], text)

    def test_without_opencl(self):
        (self.folder / "vendors").mkdir()
        env = dict(os.environ, OCL_ICD_VENDORS=str(self.folder / "vendors"))
        env.pop("OCL_ICD_FILENAMES", None)
        devices = json_lines(self.ozma("devices", "--json", env=env)[0])
        self.assertEqual([device["id"] for device in devices], ["cpu"])
        out, err = self.ozma("search", "sky.wav", env=env)
        self.assertRegex(out, r"tone .* -51[12]\d\.")
        self.assertRegex(err, r"Device: +cpu")
        err = self.ozma("search", "sky.wav", "--device", "opencl", env=env, status=1)[1]
        self.assertIn("OpenCL", err)

    def test_an_unknown_device_is_wrong_usage(self):
        self.assertIn("cuda", self.ozma("bench", "--device", "cuda", status=2)[1])

    def test_bench(self):
        words = ["bench", *CPU, "--fft", "64,1k", "--average", "4", "--seconds", "10ms"]
        results = json_lines(self.ozma(*words, "--json")[0])
        self.assertEqual([(r["fft"], r["average"]) for r in results], [(64, 4), (1024, 4)])
        self.assertGreater(results[0]["samples_per_second"], 0)
        self.assertIn(results[0]["device"], self.ozma(*words)[0])


if __name__ == "__main__":
    unittest.main()
