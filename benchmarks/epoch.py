"""An MGE-ResNet epoch on CWRU, beside pyts images fed to the same network in plain PyTorch."""

import tempfile
from functools import partial

import numpy as np
import torch
from pyts.image import GramianAngularField
from timing import in_a_new_process, median_seconds, real_data, row
from torch.nn import functional

from brinell.training.feed import Feed
from brinell.training.fitting import Fitting
from brinell.training.planning import Plan, Request, plan
from brinell.training.running import placed

# A fifth of the windows, since the time is in proportion to them.
WINDOWS = 20


def plain_epochs(ready: Plan) -> float:
    network, windows = ready.config.build().train(), ready.split.train.array
    optimizer = torch.optim.SGD(network.parameters(), 0.02, momentum=0.9, weight_decay=5e-4)
    planes, size = network.pyramid.planes, network.config.size
    blur = torch.tensor([1.0, 4, 6, 4, 1]) / 16
    kernel = torch.outer(blur, blur).expand(planes, 1, 5, 5)

    def epoch() -> None:
        for some in np.array_split(windows, len(windows) // 16):
            raw = ready.corpus.cut(some)["vibration"][:, 0]
            series = (
                raw.reshape(len(raw), -1, planes).transpose(0, 2, 1).reshape(len(raw) * planes, -1)
            )
            fields = GramianAngularField(image_size=size).transform(series)
            images = [torch.from_numpy(fields).float().reshape(-1, planes, size, size)]
            for _ in range(2):
                padded = functional.pad(images[-1], (2, 2, 2, 2), "reflect")
                images.append(functional.conv2d(padded, kernel, stride=2, groups=planes))
            targets = torch.from_numpy(ready.corpus.targets(some))
            optimizer.zero_grad()
            functional.cross_entropy(network.classify(images), targets).backward()
            optimizer.step()

    return median_seconds(epoch, budget=3)


def our_epochs(ready: Plan, precision: str) -> float:
    recipe = ready.config.recipe.changed({"precision": precision})
    fitting = Fitting(
        placed(ready.config.build()), Feed(ready.corpus, None), ready.split, recipe, 0
    )
    return median_seconds(partial(fitting.train_epoch, 0), budget=3)


def main() -> None:
    data = real_data() / "cwru/ten-class.csv"
    row("model", "plain, s", "bfloat16, s", "times", "float32, s", "times")
    requests = [
        Request(data, m, options={"windows": WINDOWS}) for m in ("mge-resnet", "mge-resnet-literal")
    ]
    plans = [plan(request, request.read()) for request in requests]
    # The plain loops run first, before our trainer has tuned the memory allocator.
    for ready, plain in [(ready, plain_epochs(ready)) for ready in plans]:
        model, cells = ready.config.model, []
        for precision in ("auto", "float32"):
            ours = our_epochs(ready, precision)
            cells += [f"{100 / WINDOWS * ours:.1f}", f"{plain / ours:.1f}"]
        row(model, f"{100 / WINDOWS * plain:.1f}", *cells)
    row("images in an epoch", "peak MB of a whole run")
    for images in (650, 2600):
        with tempfile.TemporaryDirectory() as folder:
            call = f"{str(data)!r}, {folder!r}, model='mge-resnet', epochs=1"
            code = f"import brinell; brinell.train({call}, options=dict(fewest_windows={images}))"
            row(images, f"{in_a_new_process(code)[1]:.0f}")


if __name__ == "__main__":
    main()
