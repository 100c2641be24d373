"""ASTRA and scikit-image, each from a sinogram in memory to a slice in memory."""

from collections.abc import Iterable, Iterator

import astra
import numpy as np
from reconstructor import Array
from scans import angles_of
from skimage.transform import iradon_sart


def step_astra(
    name: str, sinogram: Array, counts: Iterable[int], **options: object
) -> Iterator[Array]:
    """Gives the slice after each further count of steps, which in SART are single views. With one
    more column, ASTRA's axis lies where ours does."""
    side = sinogram.shape[1] + 1
    rays = astra.create_proj_geom("parallel", 1, side, np.deg2rad(angles_of(sinogram)))
    grid = astra.create_vol_geom(side, side)
    data = astra.data2d.create("-sino", rays, np.pad(sinogram, ((0, 0), (0, 1))))
    result = astra.data2d.create("-vol", grid)
    if name.startswith(("SIRT", "SART")):
        options["MinConstraint"] = 0
    config = {"type": name, "ProjectionDataId": data, "ReconstructionDataId": result}
    if not name.endswith("CUDA"):
        config["ProjectorId"] = astra.create_projector("linear", rays, grid)
    algorithm = astra.algorithm.create({**config, "option": options})
    try:
        for count in counts:
            astra.algorithm.run(algorithm, count)
            yield astra.data2d.get(result)[:-1, :-1]
    finally:
        astra.algorithm.delete(algorithm)
        astra.data2d.delete([data, result])


def run_astra(name: str, sinogram: Array, count: int, **options: object) -> Array:
    (pixels,) = step_astra(name, sinogram, [count], **options)
    return pixels


def astra_sart() -> str:
    return "SART_CUDA" if astra.use_cuda() else "SART"


def run_skimage(sinogram: Array, iterations: int) -> Iterator[Array]:
    """Gives the slice after each iteration."""
    result = None
    for _ in range(iterations):
        result = iradon_sart(sinogram.T, angles_of(sinogram), result, clip=(0, np.inf))
        yield result
