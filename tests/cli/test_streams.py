"""Pipes, signals and terminals."""

import os
import signal
import subprocess
import unittest

from harness import (
    BURST_HZ,
    CPU,
    PATIENCE_S,
    RAW,
    TONE_HZ,
    ProgramTest,
    json_lines,
    noise,
    read_until,
    samples,
)


class Streams(ProgramTest):
    def start_stream(self, *words):
        """Feeds the program more than a pipe holds, and leaves its input open."""
        process = self.start("search", "-", *CPU, *RAW, *words, stdin=subprocess.PIPE)
        process.stdin.write(samples() + noise(72))
        process.stdin.flush()
        return process

    def open_terminal(self):
        ends = os.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends

    def test_hits_come_before_the_pipe_closes(self):
        for name in ("table", "csv", "jsonl"):
            with self.subTest(name):
                process = self.start_stream("--format", name)
                read_until(process.stdout.fileno(), b"spike")
                self.assertIsNone(process.poll())
                process.communicate(timeout=PATIENCE_S)
                self.assertEqual(process.returncode, 0)

    def test_ctrl_c_delivers_what_was_found(self):
        process = self.start_stream("-o", "hits.jsonl")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE_S), 0, process.stderr.read())
        hits = json_lines((self.folder / "hits.jsonl").read_text())
        found = {(hit["file"], round(hit["freq_hz"] / 8) * 8) for hit in hits}
        self.assertEqual(found, {("-", TONE_HZ), ("-", BURST_HZ)})

    def test_a_killed_stream_leaves_nothing(self):
        before = self.contents()
        process = self.start_stream("-o", "hits.csv", "--stats", "stats.json")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_S), -signal.SIGTERM)
        self.assertEqual(self.contents(), before)

    def test_a_long_file_shows_progress_and_ctrl_c_leaves_nothing(self):
        with open(self.folder / "long.cu8", "wb") as sparse:
            sparse.write(samples())
            sparse.truncate(1 << 36)
        screen, terminal = self.open_terminal()
        words = ["search", "long.cu8", *CPU, *RAW, "--fft", "4096", "-o", "hits.csv"]
        process = self.start(*words, stderr=terminal)
        self.assertRegex(read_until(screen, b" left"), rb"\r\[.*\] +\d+%, .*samples/s")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE_S), -signal.SIGINT)
        self.assertEqual(sorted(os.listdir(self.folder)), ["long.cu8", "sky.wav"])

    def test_a_terminal_is_not_read_as_samples(self):
        err = self.search("-", *RAW, stdin=self.open_terminal()[1], status=2)[1]
        self.assertIn("is a terminal", err)


if __name__ == "__main__":
    unittest.main()
