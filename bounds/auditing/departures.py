"""The ways in which real training leaves the theory, and what each one costs."""

from dataclasses import dataclass
from enum import Enum, IntEnum


class Voids(IntEnum):
    """What a departure takes away. Each level includes those before it."""

    NOTHING = 0
    CERTAINTY = 1  # whether the convergence bound applies is unknown
    BOUND = 2  # the convergence bound
    DISTANCES = 3  # the largest step and the largest weight
    EVERYTHING = 4  # R too


class Kind(Enum):
    """A kind of departure: what it voids, and why."""

    UNSEEN = (Voids.NOTHING, "the audit takes it that there is none")
    ADAPTER = (
        Voids.NOTHING,
        "only the added weights train, so every figure, and d, L, σ² and ‖x¹‖∞, "
        "is about them and not about the model's own or merged weights",
    )
    APEX = (Voids.NOTHING, "the audit takes it that the optimizer is Apex's, whose decay is decoupled")
    UNNAMED = (Voids.NOTHING, "the audit takes it to be AdamW")
    UNREAD = (Voids.CERTAINTY, "it can replace the optimizer, the schedule and the clipping: pass it too")
    SCHEDULE = (Voids.BOUND, "the theorems are about a constant lr")
    CLIPPING = (Voids.BOUND, "a clipped gradient is biased")
    EXEMPT = (Voids.BOUND, "the theorems decay every weight alike, so only weight_decay = 0 fits")
    GROUPS = (Voids.BOUND, "the theorems use one set of settings for every weight")
    AMSGRAD = (Voids.BOUND, "it divides by the largest v so far, which is another rule")
    COUPLED = (Voids.BOUND, "the decay is added to the gradient (L2), so it is not AdamW's")
    VARIANT = (Voids.BOUND, "it is not PyTorch's rule, though its steps are no larger")
    UNCORRECTED = (Voids.BOUND, "the theorem for free settings is about the rule with bias correction")
    ROUNDING = (
        Voids.BOUND,
        "the theorems are about exact arithmetic, and rounding to 16 bits can exceed the limits",
    )
    UNKNOWN_LR = (Voids.DISTANCES, "some steps use another lr, which may be larger")
    QUANTISED = (Voids.EVERYTHING, "quantising m and v breaks the link between them that limits a step")
    CHANGED_STATE = (Voids.EVERYTHING, "it changes β₁ or the optimizer's state during the run")

    def __init__(self, voids: Voids, why: str) -> None:
        self.voids, self.why = voids, why


ONLY_WITH_DECAY = (Kind.EXEMPT, Kind.COUPLED, Kind.APEX)


@dataclass(frozen=True)
class Departure:
    """Something in a config that lies outside the theory."""

    kind: Kind
    what: str

    def __str__(self) -> str:
        return f"{self.what}: {self.kind.why}"


def voided(departures: tuple[Departure, ...]) -> Voids:
    return max((departure.kind.voids for departure in departures), default=Voids.NOTHING)
