"""The peers of the plots and the report."""

import io
from collections.abc import Callable, Iterator
from typing import Any

from row import Job, Peer
from running import random

# Makes a figure with panels in rows and columns, and returns their axes.
Panels = Callable[..., Any]


def matplotlib(draw: Callable[[Panels, int], None], largest: int) -> Peer:
    """The same panels, with no labels, legends or layout, saved as SVG and as PNG at our resolution."""

    def prepare(size: int) -> Job:
        from matplotlib.figure import Figure

        def run() -> None:
            figures = []

            def panels(rows: int = 1, columns: int = 1, **options: str) -> Iterator[Any]:
                figures.append(Figure((6.7, 4.4), dpi=192))
                return figures[-1].subplots(rows, columns, squeeze=False, subplot_kw=options).flat

            draw(panels, size)
            for figure in figures:
                for kind in ["svg", "png"]:
                    figure.savefig(io.BytesIO(), format=kind)

        return run

    return Peer("Matplotlib", prepare, largest=largest, environment="openblas")


def dots(axes: Any, *coordinates: Any) -> None:
    axes.plot(*coordinates, ".", markersize=3, rasterized=len(coordinates[0]) > 5000)


def fit(panels: Panels, samples: int) -> None:
    x, t = random(2, samples)
    for axes, share in zip(panels(2, 2), [0.7, 0.15, 0.15, 1]):
        dots(axes, x[: int(share * samples)], t[: int(share * samples)])
    panels()[0].hist(t, 20)
    for axes in panels(2):
        dots(axes, x, t)


def series(panels: Panels, steps: int) -> None:
    t, y = random(2, steps)
    above, below = panels(2)
    above.plot(t, "-", y, "-")
    below.plot(t - y)
    for other in [t, y]:
        panels()[0].bar(range(-20, 21), [t[abs(lag) :] @ other[: steps - abs(lag)] for lag in range(-20, 21)])


def classes(panels: Panels, samples: int) -> None:
    import numpy as np

    t, y = np.arange(samples) % 5, random(samples, 5)
    panels()[0].imshow(np.bincount(5 * t + y.argmax(1), minlength=25).reshape(5, 5))
    axes = panels()[0]
    for label in range(5):
        hits = t[y[:, label].argsort()] == label
        axes.plot((~hits).cumsum(), hits.cumsum())


def training(panels: Panels, epochs: int) -> None:
    import numpy as np

    errors = 1 / np.arange(1, epochs + 1)
    panels()[0].semilogy(np.outer(errors, [1, 2, 3]))
    for axes in panels(2):
        axes.plot(errors)


def general(panels: Panels, points: int) -> None:
    import numpy as np

    x, y = np.indices([int(points**0.5) // 4 * 4] * 2)
    z = np.sin((7 * x + 3 * y) / len(x))
    panels(projection="3d")[0].plot_surface(x, y, z, cmap="viridis")
    dots(panels(projection="3d")[0], *random(3, points))
    for _ in range(2):
        panels()[0].imshow(z)


def baseline(inputs: int, outputs: int) -> Peer:
    """A part of the report that it cannot do without: the linear regression."""

    def prepare(samples: int) -> Job:
        import numpy as np

        x, t = random(samples, inputs), random(samples, outputs)
        own = slice(int(0.7 * samples))
        return lambda: x @ np.linalg.lstsq(x[own].T @ x[own], x[own].T @ t[own])[0]

    return Peer("NumPy, its baseline only", prepare, environment="openblas")


PEERS = {
    "`plotregression`, `ploterrhist`, `plotfit`: samples": matplotlib(fit, 50_000),
    "`plotresponse`, `ploterrcorr`, `plotinerrcorr`: steps": matplotlib(series, 50_000),
    "`plotconfusion`, `plotroc`, 5 classes: samples": matplotlib(classes, 50_000),
    "`plotperform`, `plottrainstate`, `view`: epochs": matplotlib(training, 30_000),
    "Surface, 3-D scatter, cells, image tile: points": matplotlib(general, 40_000),
    "Report, 7-17-2: samples": baseline(7, 2),
    "Report, 500-8-40: samples": baseline(500, 40),
    "Report, NARX, 200 delays, 3 units: steps": baseline(202, 1),
}
