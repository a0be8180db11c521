"""The time that Live bake goes by, which passes only when a test says so."""

import time
import types

from springchain.host._live import timing


class Clock:
    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr(timing, "time", types.SimpleNamespace(monotonic=lambda: self.now))

    def pause(self):
        self.now += 2 * timing.PAUSE

    def rest(self):
        self.now += 2 * timing.REST

    def run(self, advance, until):
        """Rests, and calls `advance` as a timer would. Returns the last thing that it gave."""
        deadline, result = time.monotonic() + 60, None
        while not until():
            assert time.monotonic() < deadline
            self.rest()
            result = advance() or result
            time.sleep(0.001)
        return result
