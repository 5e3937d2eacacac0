"""Help, wrong usage, and what each option does to a search."""

import re
import unittest

from harness import BURST_HZ, CPU, TONE_HZ, ProgramTest, samples


class Help(ProgramTest):
    def test_version(self):
        self.assertRegex(self.ozma("--version")[0], r"^ozma \d+\.\d+\.\d+\n$")

    def test_every_command_has_examples_that_fit_a_terminal(self):
        commands = re.findall(r"^  (\w+)  ", self.ozma("--help")[0], re.MULTILINE)
        self.assertLessEqual({"search", "info", "devices", "bench"}, set(commands))
        for command in commands:
            text = self.ozma(command, "--help")[0]
            self.assertIn(f"Examples:\n  ozma {command}", text)
            self.assertLessEqual(max(map(len, text.splitlines())), 80, command)
            self.assertEqual(self.ozma("help", command)[0], text)
            description = text.split("\n\n")[1].splitlines()
            for line, following in zip(description, description[1:]):
                self.assertGreater(len(f"{line} {following.split()[0]}"), 80, "a ragged line")

    def test_quiet_changes_nothing_that_is_simulated(self):
        self.ozma("simulate", "-o", "loud.wav")
        self.assertEqual(self.ozma("simulate", "-q", "-o", "quiet.wav"), ("", ""))
        self.assertTrue(self.contents()["quiet.wav"] == self.contents()["loud.wav"])

    def test_hints(self):
        (self.folder / "a.bin").write_bytes(samples())
        for words, hint in [
            ("", "Commands:"),
            ("serach sky.wav", "did you mean 'search'?"),
            ("sky.wav", "did you mean 'ozma search sky.wav'?"),
            ("search sky.wav --centre 1M", "did you mean '--center'?"),
            ("search sky.wav -output a.csv", "did you mean '--output'?"),
            ("search", "needs a file"),
            ("search sky.wav --fft", "--fft needs a value"),
            ("search sky.wav -o --quiet", "--output needs a value"),
            ("search sky.wav --quiet=1", "--quiet takes no value"),
            ("search sky.wav --iq --real", "not both"),
            ("search sky.wav --snr 9 --false-alarms 1", "not both"),
            ("search - -", "only once"),
            ("search sky.wav -o a.xlsx", "--format"),
            ("search sky.wav sky.wav --format sigmf", "one recording"),
            ("search sky.wav sky.wav -o a.dat", "one recording"),
            ("search a.bin --rate 1M", "--type"),
            ("search a.bin --type cu8", "--rate"),
            ("devices sky.wav", "takes only options"),
        ]:
            with self.subTest(words):
                out, err = self.ozma(*words.split(), status=2)
                self.assertIn(hint, err)
                self.assertEqual(out, "")

    def test_a_wrong_setting_is_reported_once(self):
        err = self.search(
            "sky.wav", "sky.wav", "--min-drift", "5", "--max-drift", "4Hz/s", status=2
        )[1]
        self.assertEqual(err.count("exceeds"), 1)

    def test_rubbish_is_refused_by_name(self):
        for option, values in {
            "--fft": [
                "",
                "7",
                "2^25",
                "64,",
                "0x100",
                "100.5",
                "64kB",
                "8," * 16 + "8",
            ],
            "--average": ["0", "-1", "2^32"],
            "--find": ["", "tones"],
            "--window": ["kaiser"],
            "--snr": ["nan", "inf", "1e999", "3x"],
            "--false-alarms": ["-1", "0"],
            "--max-hits": ["-1", "1.5", "18446744073709551616"],
            "--max-drift": ["-4", "fast"],
            "--min-drift": ["-1"],
            "--from": ["-1", "5m", "1,5"],
            "--fmin": ["1,5M", "MHz"],
            "--rate": ["0", "-1M"],
            "--start": ["yesterday"],
            "--type": ["cu7"],
            "--threads": ["0", "1M"],
            "--memory": ["0", "lots", "1e30"],
            "--format": ["xml"],
        }.items():
            for value in values:
                with self.subTest(option=option, value=value):
                    err = self.search("sky.wav", option, value, status=2)[1]
                    self.assertIn(option, err)


class Options(ProgramTest):
    def frequencies(self, *words):
        return sorted(round(h["freq_hz"], -2) for h in self.hits("sky.wav", *words))

    def test_options_choose_among_the_signals(self):
        tone, burst = round(TONE_HZ, -2), round(BURST_HZ, -2)
        (self.folder / "mask.txt").write_text("-6000 -4000\n")
        for words, expected in [
            ("--max-drift 0", [tone, burst]),
            ("--fmin -20k --fmax=-1kHz", [tone]),
            ("--mask mask.txt", [burst]),
            ("--to 4500ms", [tone]),
            ("--from 0.1min", [tone]),
            ("--swap-iq", [-burst, -tone]),
            ("--center 1.4204GHz", [1420.4e6 + tone, 1420.4e6 + burst]),
            ("--snr 1e6", []),
            ("--threads 1 --memory 0.5GiB --window blackman", [tone, burst]),
        ]:
            with self.subTest(words):
                self.assertEqual(self.frequencies(*words.split()), expected)

    def test_find(self):
        for kind in ("spike", "tone"):
            hits = self.hits("sky.wav", "--find", kind)
            self.assertEqual({hit["kind"] for hit in hits}, {kind})

    def test_lengths_are_powers_of_1024(self):
        err = self.search("sky.wav", "--fft", "1000,2k,2^13", "--average", "2")[1]
        self.assertEqual(re.findall(r"--fft (\d+)", err), ["1000", "2048", "8192"])
        self.assertIn("--average 2 ", err)

    def test_a_name_may_start_with_a_dash(self):
        (self.folder / "-a.cu8").write_bytes(samples())
        out = self.ozma("search", *CPU, "--rate", "32.768k", "--", "-a.cu8")[0]
        self.assertRegex(out, r"tone .* -51[12]\d\.")

    def test_left_out_hits_are_counted_even_when_quiet(self):
        self.assertEqual(self.search("sky.wav", "-q")[1], "")
        for quiet in ([], ["-q"]):
            err = self.search("sky.wav", "--max-hits", "1", *quiet)[1]
            self.assertRegex(err, r"left out (at least )?1 more")

    def test_a_thinned_flood_is_not_blamed_on_max_hits(self):
        words = ("--find=tone", "--fft=8k", "--to=1", "--min-drift=30", "--max-drift=30")
        err = self.search("sky.wav", "--coherent", "--snr", "0.5", *words)[1]
        self.assertIn("only the strongest", err)
        self.assertNotIn("--max-hits", err)


if __name__ == "__main__":
    unittest.main()
