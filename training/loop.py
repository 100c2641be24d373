"""Runs training steps for a given time."""

import math
import time
from collections.abc import Callable
from operator import itemgetter

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map

from training.optimiser import Optimiser
from training.profiles import Profile
from training.synthesis.batches import Batch

WARM_UP_STEPS = 200
DECAY_SHARE = 0.7
STEPS_PER_GRAPH = 8
GRAPHS_PER_CHECK = 4  # how far the host may run ahead of the clock
REPORTS = 8

Lesson = tuple[Batch, Profile]


def _capture(
    make_lesson: Callable[[int], Lesson], learn: Callable[[Lesson], None]
) -> Callable[[], None]:
    """One CUDA graph that takes several steps while it makes the data for the next ones.

    Making data takes two thousand tiny kernels. Launched one by one, or for every step, they would
    cost more than the network.
    """
    main, side = torch.cuda.Stream(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
    lesson = make_lesson(STEPS_PER_GRAPH)

    def take_steps(count: int) -> None:
        side.wait_stream(main)
        with torch.cuda.stream(side):
            upcoming = make_lesson(STEPS_PER_GRAPH)
        for step in range(count):
            # Crops are sorted by kind, so a stride gives each step the same mixture.
            learn(tree_map(itemgetter(slice(step, None, STEPS_PER_GRAPH)), lesson))
        main.wait_stream(side)
        for now, later in zip(tree_leaves(lesson), tree_leaves(upcoming), strict=True):
            now.copy_(later)

    # cuDNN and cuFFT make their plans on first use, which a capture forbids.
    torch.cuda.synchronize()
    with torch.cuda.stream(main):
        take_steps(STEPS_PER_GRAPH)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=main):
        take_steps(STEPS_PER_GRAPH)

    def replay(_keep_alive: object = lesson) -> None:
        for _ in range(GRAPHS_PER_CHECK):
            graph.replay()

    return replay


def run_steps(
    make_lesson: Callable[[int], Lesson],
    find_loss: Callable[[Batch, Profile], Tensor],
    optimiser: Optimiser,
    seconds: float,
    device: torch.device,
) -> int:
    """`make_lesson` makes the data for so many steps. Returns the number of steps taken."""
    loss_sum = torch.zeros((), device=device)

    def learn(lesson: Lesson) -> None:
        loss = find_loss(*lesson)
        optimiser.minimise(loss)
        loss_sum.add_(loss.detach())

    on_gpu = device.type == "cuda"
    advance = _capture(make_lesson, learn) if on_gpu else lambda: learn(make_lesson(1))
    loss_sum.zero_()
    steps = reported_steps = reports = 0
    progress, start = 0.0, time.monotonic()
    while progress < 1:
        # Short runs finish their warm-up by the clock.
        warm_up = max((steps + 1) / WARM_UP_STEPS, 10 * progress)
        optimiser.set_rate(min(warm_up, 1, (1 - progress) / DECAY_SHARE))
        advance()
        steps += STEPS_PER_GRAPH * GRAPHS_PER_CHECK if on_gpu else 1
        mean_loss = loss_sum.item() / (steps - reported_steps)
        if not math.isfinite(mean_loss):
            raise FloatingPointError(f"training diverged by step {steps}")
        progress = (time.monotonic() - start) / seconds
        if progress * REPORTS >= reports + 1:
            print(f"step {steps}: loss {mean_loss:.4f}", flush=True)
            reports, reported_steps = reports + 1, steps
            loss_sum.zero_()
    return steps
