"""Three ways to time a contender. Each returns one time a sample, in microseconds."""

import time

import torch

from contenders import Contender

FLUSH_BYTES = 256 << 20  # Several times any L2 cache of a GPU.
CALLS_PER_SAMPLE = 200


class Timer:
    def __init__(self, kind: str, device: str, samples: int) -> None:
        self.kind = kind
        self.on_gpu = device == "cuda"
        self.samples = samples
        self.flush_buffer = torch.ones(FLUSH_BYTES // 4, device=device)
        self.marker = torch.zeros(1, dtype=torch.int32, device=device)

    def measure(self, contender: Contender) -> list[float]:
        if self.kind == "call":
            return [self._wall(contender, CALLS_PER_SAMPLE) for _ in range(self.samples)]
        if self.kind == "device" and not contender.on_host:
            return self._device(contender)
        times = []
        for _ in range(self.samples):
            self._flush()
            times.append(self._wall(contender, 1))
        return times

    def _flush(self) -> None:
        # Reading leaves no dirty lines for the timed kernel to write back.
        self.flush_buffer.sum()

    def _synchronize(self) -> None:
        if self.on_gpu:
            torch.cuda.synchronize()

    def _wall(self, contender: Contender, calls: int) -> float:
        self._synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            result = contender.launch()
        contender.wait(result)
        self._synchronize()
        return (time.perf_counter() - start) * 1e6 / calls

    def _device(self, contender: Contender) -> list[float]:
        """Sums what CUPTI saw run between two marker kernels.

        CUDA events would not do: JAX launches on a stream of its own.
        """
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            for _ in range(self.samples):
                self._flush()
                self.marker.bitwise_not_()
                self._wall(contender, 1)
                self.marker.bitwise_not_()
            self._synchronize()
        on_gpu = [e for e in profile.events() if e.device_type == torch.autograd.DeviceType.CUDA]
        stretches = [0.0]
        for event in sorted(on_gpu, key=lambda event: event.time_range.start):
            if "bitwise_not" in event.name:
                stretches.append(0.0)
            elif not event.is_user_annotation:
                stretches[-1] += event.time_range.elapsed_us()
        times = stretches[1::2]
        if len(stretches) != 2 * self.samples + 1 or not all(times):
            raise RuntimeError("the profiler missed some of the GPU's work; try --timer wall")
        return times
