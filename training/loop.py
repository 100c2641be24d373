"""Runs training steps for a given time."""

import math
import time
from collections.abc import Callable
from operator import itemgetter

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map

from training.networks.rounding import Mode, set_mode
from training.optimiser import Optimiser
from training.profiles import Profile
from training.synthesis.batches import Batch

WARM_UP_STEPS = 200
DECAY_SHARE = 0.7
ROUNDED_SHARE = 0.12  # of the time, at the end
STEPS_PER_LESSON = 8
LESSONS_PER_CHECK = 4  # how far the host may run ahead of the clock
REPORTS = 8

Lesson = tuple[Batch, Profile]  # the crops of STEPS_PER_LESSON steps


def _capture(
    make_lesson: Callable[[], Lesson], learn: Callable[[Lesson], None]
) -> Callable[[], None]:
    """One CUDA graph that takes a lesson's steps while it makes the next lesson.

    Making data takes thousands of tiny kernels. Launched one by one, or for every step, they would
    cost more than the networks.
    """
    main, side = torch.cuda.Stream(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
    lesson = make_lesson()

    def take_steps() -> None:
        side.wait_stream(main)
        with torch.cuda.stream(side):
            upcoming = make_lesson()
        learn(lesson)
        main.wait_stream(side)
        for now, later in zip(tree_leaves(lesson), tree_leaves(upcoming), strict=True):
            now.copy_(later)

    # cuDNN and cuFFT make their plans on first use, which a capture forbids.
    torch.cuda.synchronize()
    with torch.cuda.stream(main):
        take_steps()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=main):
        take_steps()

    def replay(_keep_alive: object = lesson) -> None:
        for _ in range(LESSONS_PER_CHECK):
            graph.replay()

    return replay


class Trainer:
    def __init__(
        self,
        network: nn.Module,
        make_lesson: Callable[[], Lesson],
        find_loss: Callable[[Batch, Profile], Tensor],
        optimiser: Optimiser,
    ) -> None:
        self.network, self.make_lesson = network, make_lesson
        self.find_loss, self.optimiser = find_loss, optimiser
        self.loss_sum = next(network.parameters()).new_zeros(())
        self.steps = 0

    def _learn(self, lesson: Lesson, modes: tuple[Mode, ...]) -> None:
        for step in range(STEPS_PER_LESSON):
            set_mode(self.network, modes[step % len(modes)])
            # Crops are sorted by kind, so a stride gives each step the same mixture.
            part = tree_map(itemgetter(slice(step, None, STEPS_PER_LESSON)), lesson)
            loss = self.find_loss(*part)
            self.optimiser.minimise(loss)
            self.loss_sum.add_(loss.detach())

    def _run_until(self, end: float, seconds: float, start: float, *modes: Mode) -> None:
        def learn(lesson: Lesson) -> None:
            self._learn(lesson, modes)

        on_gpu = self.loss_sum.is_cuda
        advance = _capture(self.make_lesson, learn) if on_gpu else lambda: learn(self.make_lesson())
        self.loss_sum.zero_()
        reported_steps, progress, clock = self.steps, start, time.monotonic()
        while progress < end:
            # Short runs finish their warm-up by the clock.
            warm_up = max((self.steps + STEPS_PER_LESSON) / WARM_UP_STEPS, 10 * progress)
            self.optimiser.set_rate(min(warm_up, 1, (1 - progress) / DECAY_SHARE))
            advance()
            self.steps += STEPS_PER_LESSON * (LESSONS_PER_CHECK if on_gpu else 1)
            mean_loss = self.loss_sum.item() / (self.steps - reported_steps)
            if not math.isfinite(mean_loss):
                raise FloatingPointError(f"training diverged by step {self.steps}")
            before, progress = progress, start + (time.monotonic() - clock) / seconds
            if int(progress * REPORTS) > int(before * REPORTS):
                print(f"step {self.steps}: loss {mean_loss:.4f}", flush=True)
                reported_steps = self.steps
                self.loss_sum.zero_()

    def run(self, seconds: float) -> int:
        """Ends with integer weights, and every second step in 8 bits. Returns the steps taken."""
        self._run_until(1 - ROUNDED_SHARE, seconds, 0, Mode.EXACT)
        self._learn(self.make_lesson(), (Mode.MEASURE,))
        self._run_until(1, seconds, 1 - ROUNDED_SHARE, Mode.ALL, Mode.WEIGHTS)
        set_mode(self.network, Mode.EXACT)
        return self.steps
