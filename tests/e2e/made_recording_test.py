"""For tests that write their own recordings, and so know every figure."""

from harness import ToolTest
from made_recording import Sample, recording


class Made(ToolTest):
    def write(self, name, counts, events=("cpu-clock",), description=None, **fields):
        """The keys of `counts` are symbols, or pairs of a symbol and the number of its event."""
        keys = {key: key if isinstance(key, tuple) else (key, 0) for key in counts}
        samples = [Sample(sym=keys[key][0], event=keys[key][1], **fields)
                   for key, count in counts.items() for _ in range(count)]
        (self.folder / name).write_bytes(recording(samples, events=events, **description or {}))
