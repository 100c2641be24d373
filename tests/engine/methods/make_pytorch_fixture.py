"""Remakes pytorch.safetensors: python -m tests.engine.methods.make_pytorch_fixture"""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from training.inference import denoise
from training.profiles import white_profile
from training.weights import load_network

# Each name is the engine's settings, and gives the model, colours, sigma and quality.
CASES = {
    "method=adaptive quality=fast": ("adaptive", 3, 0, "fast"),
    "method=adaptive": ("adaptive", 3, 0, "balanced"),
    "method=adaptive quality=best": ("adaptive", 1, 0, "best"),
    "method=adaptive sigma=20": ("adaptive", 3, 20, "balanced"),
    "method=dncnn sigma=20": ("dncnn", 3, 20, "balanced"),
    "method=dncnn sigma=15": ("dncnn", 1, 15, "balanced"),
}


def main():
    torch.manual_seed(1)
    y, x = torch.meshgrid(torch.arange(35), torch.arange(147), indexing="ij")
    scene = torch.stack(
        [0.3 + 0.3 * (x % 60 > y + 5 * c) + 0.05 * torch.sin(x / 2) for c in range(3)]
    )
    # Wider than a window of the sample, with noise that follows position.
    noisy = (scene + (0.04 + x / 2000) * torch.randn(scene.shape)).half().float()[None]

    tensors = {"input.pixels": noisy[0]}
    for name, (model, colors, sigma, quality) in CASES.items():
        image = noisy[:, :colors]
        network = load_network(Path(f"models/{model}.safetensors"))
        profile = white_profile(sigma, colors) if sigma else None
        # As a change, half precision keeps the result to over 90 dB.
        tensors[name] = (denoise(network, image, profile, quality) - image)[0]

    ids = [
        safe_open(f"models/{m}.safetensors", "pt").metadata()["id"] for m in ("adaptive", "dncnn")
    ]
    tensors = {
        name: planes.permute(1, 2, 0).half().contiguous() for name, planes in tensors.items()
    }
    save_file(tensors, Path(__file__).with_name("pytorch.safetensors"), {"id": " ".join(ids)})


if __name__ == "__main__":
    main()
