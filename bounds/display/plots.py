"""What all the plots share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_SIZE = (7.5, 4.2)


def new_axes() -> Axes:
    """Axes that a notebook or `plt.show()` displays."""
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=_SIZE, layout="constrained")[1]


def hidden_axes() -> tuple[Figure, Axes]:
    """A figure to save, which opens no window."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    return figure, figure.subplots()
