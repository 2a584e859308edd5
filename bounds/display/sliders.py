"""The bounds in a notebook, with a slider for each input."""

import io
import math
from typing import Any

import numpy as np

from bounds.calculator.computing import compute
from bounds.calculator.inputs import PROBLEM
from bounds.display.plots import hidden_axes
from bounds.errors import require
from bounds.statements.symbols import TEXT

_DECADES = {"K": (0, 12), "d": (0, 12), "L": (-3, 5), "gap": (-3, 3), "noise_variance": (-8, 6)}


def explore(*, K: Any, d: Any, L: Any, gap: Any, noise_variance: Any) -> Any:
    """A widget that starts at these inputs, and redraws the bounds against K as you move its sliders."""
    require("ipywidgets", "notebooks")
    import ipywidgets

    start = compute(K=K, d=d, L=L, gap=gap, noise_variance=noise_variance).inputs.numbers
    sliders = {}
    for name, (low, high) in _DECADES.items():
        symbol = PROBLEM[name][0]
        value = float(start[symbol]) or 10.0**low
        low, high = min(low, math.floor(math.log10(value))), max(high, math.ceil(math.log10(value)))
        sliders[name] = ipywidgets.FloatLogSlider(
            value, min=low, max=high, step=0.05, description=TEXT[symbol], continuous_update=False
        )
    picture, words = ipywidgets.Image(format="png"), ipywidgets.HTML()

    def redraw(_: object = None) -> None:
        inputs = {name: float(f"{slider.value:.3g}") for name, slider in sliders.items()}
        inputs |= {name: round(inputs[name]) for name in ("K", "d")}
        figure, ax = hidden_axes()
        steps = np.logspace(sliders["K"].min, sliders["K"].max, 200).round()
        compute(**inputs | {"K": steps}).plot(ax=ax).axvline(inputs["K"], color="0.3", linestyle=":")
        figure.savefig(png := io.BytesIO(), format="png")
        picture.value, words.value = png.getvalue(), compute(**inputs)._repr_html_()

    for slider in sliders.values():
        slider.observe(redraw, "value")
    redraw()
    picture.layout.max_width, picture.layout.min_width = "65%", "0"
    controls = ipywidgets.VBox([*sliders.values()])
    return ipywidgets.VBox(
        [ipywidgets.HBox([controls, picture]), ipywidgets.Accordion([words], titles=["The figures"])]
    )
