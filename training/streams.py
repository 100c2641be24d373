"""Runs independent work side by side on a card, whose cores small kernels leave idle."""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor


@cache
def _stream(index: int) -> torch.cuda.Stream:
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


def side_by_side(jobs: Sequence[Callable[[], Tensor]], shared: Sequence[Tensor]) -> list[Tensor]:
    """`shared` is what the jobs read, now or for their gradients."""
    if not shared[0].is_cuda:
        return [job() for job in jobs]
    main, results = torch.cuda.current_stream(), []
    streams = [_stream(index) for index in range(len(jobs))]
    for stream, job in zip(streams, jobs, strict=True):
        stream.wait_stream(main)
        for tensor in shared:
            tensor.record_stream(stream)
        with torch.cuda.stream(stream):
            results.append(job())
    for stream, result in zip(streams, results, strict=True):
        main.wait_stream(stream)
        result.record_stream(main)
    return results
