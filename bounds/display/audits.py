"""An audit as a report, and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from bounds.auditing import coverage
from bounds.auditing.coverage import Guarantee
from bounds.auditing.departures import Departure, Kind, Voids, voided
from bounds.auditing.hypotheses import Hypothesis
from bounds.auditing.recipes import Recipe
from bounds.auditing.remedies import Remedy
from bounds.auditing.results import Audit, Group
from bounds.calculator.inputs import FIELDS
from bounds.display.document import Code, Document, Heading, Line, Part, Table
from bounds.display.numbers import down, near, rounded, up
from bounds.statements import Assumption
from bounds.statements import symbols as s

Blocks = Iterator[Heading | Table | Line]
_GROUPS_IN_FULL = 3
_HEADER = ("Hypothesis", "Asks", "Yours", "Limit", "Verdict")


def report(audit: Audit) -> Document:
    blocks = [Heading(f"Audit: {audit.tool}"), *_verdict(audit), *_inputs(audit)]
    if len(audit.groups) > 1:
        blocks += _overview(audit)
    if audit.outside:
        blocks += [Heading("Outside the theory"), Table([_departure(one) for one in audit.outside])]
    for number, group in enumerate(audit.groups[:_GROUPS_IN_FULL], 1):
        of = f", group {number}" if len(audit.groups) > 1 else ""
        blocks += [Heading(f"Settings{of}"), _settings(group)]
        blocks += [Heading(f"With no assumption on the loss{of}"), *_limits(group)]
        blocks += [Heading(f"Hypotheses{of}"), *_hypotheses(group)]
        if group.remedies:
            blocks += [Heading(f"One setting at a time{of}"), *_remedies(group)]
    if not audit.covered:
        first = " (group 1)" * (len(audit.groups) > 1)
        blocks += [Heading(f"The published theorem's hypotheses, which are narrower{first}")]
        blocks += [Table([_hypothesis(one) for one in audit.groups[0].published_hypotheses], _HEADER)]
    return Document([*blocks, Heading("The theorem's own settings"), *_recipe(audit)])


def as_json(audit: Audit) -> dict[str, Any]:
    groups = [_group_as_json(group) for group in audit.groups]
    recipe = audit.recipe
    return {
        "tool": audit.tool,
        "covered": audit.covered,
        "wants": list(audit.wants),
        "bound": audit.bound and asdict(audit.bound),
        "max_update": audit.max_update,
        **groups[0],
        "defaults": dict(audit.defaults),
        "problem": {name: int(x) if x.denominator == 1 else float(x) for name, x in audit.problem.items()},
        "estimated": list(audit.estimated),
        "outside": [
            {"kind": kind.name.lower(), "what": what, "why": kind.why, "voids": kind.voids.name.lower()}
            for kind, what in ((one.kind, one.what) for one in audit.outside)
        ],
        "assumptions": [assumption.value for assumption in Assumption],
        "recipe": recipe and asdict(recipe) | {"hyperparameters": _in_torch(recipe), "code": recipe.code},
        "groups": groups,
    }


def _group_as_json(group: Group) -> dict[str, Any]:
    def listed(items: Sequence[Any]) -> list[dict[str, Any]]:
        return [asdict(item) | {"wants": list(item.wants)} for item in items]

    return {
        "hyperparameters": _in_torch(group),
        "origins": dict(group.origins),
        "limits": asdict(group.limits),
        "hypotheses": listed(group.hypotheses),
        "hypotheses_hold": group.hypotheses_hold,
        "max_L": group.max_L,
        "published_hypotheses": listed(group.published_hypotheses),
        "remedies": listed(group.remedies),
    }


def _in_torch(holder: Group | Recipe) -> dict[str, Any]:
    return holder.hyperparameters._asdict() | {"betas": list(holder.hyperparameters.betas)}


def _names(inputs: Sequence[str]) -> str:
    return ", ".join(inputs)


def _rough(x: float | None) -> str:
    return "" if x is None else rounded(x, "nearest", 4)


def _exact(x: Fraction | float) -> str:
    return rounded(float(x), "nearest", 17)


def _verdict(audit: Audit) -> Blocks:
    if audit.covered is False:
        failed = dict.fromkeys(h.name for g in audit.groups for h in g.hypotheses if h.holds is False)
        reasons = [f"it fails {_names([f'“{name}”' for name in failed])}"] if failed else []
        if voided(audit.outside) >= Voids.BOUND:
            reasons.append("parts of it lie outside the theory")
        yield f"This run is not covered: {', and '.join(reasons)}. So no convergence bound is shown."
        yield "Real configs are almost never covered. That is a limit of the proofs, not a fault in the run."
    elif audit.covered is None:
        needs = [*audit.wants, *("the DeepSpeed file" for one in audit.outside if one.kind is Kind.UNREAD)]
        why = f"it takes {_names(needs)} to say" if needs else "the settings are too near an edge to say"
        yield f"Unknown: {why} whether a convergence bound covers this run."
    else:
        if audit.bound:
            yield ("Covered: ", *_guarantee(audit.bound))
        else:
            yield f"Covered. To put a number on the bound, give {_names(audit.wants)}."
        yield f"It assumes that {'; '.join(assumption.value for assumption in Assumption)}."


def _guarantee(bound: Guarantee) -> tuple[Part, ...]:
    vacuous = " It is vacuous: an optimizer that never moves meets it too." * bound.vacuous
    return (s.mean_l1, f" ≤ {up(bound.value)} (", Code(bound.theorem), f", {bound.basis}).", vacuous)


def _inputs(audit: Audit) -> Blocks:
    known = [name for name in FIELDS if name in audit.problem and name != "gamma"]
    if known:
        yield f"Known: {_names([f'{name} = {near(audit.problem[name])}' for name in known])}."
    if audit.estimated:
        yield (
            f"This rests on estimates: {_names(audit.estimated)} were measured at one point, and local "
            "curvature only bounds L from below. What seems to hold may fail elsewhere on the path."
        )


def _overview(audit: Audit) -> Blocks:
    def row(number: int, group: Group) -> list[str]:
        limits = (group.limits.max_step, group.limits.max_weight)
        verdict = {True: "hold", False: "fail", None: "unknown"}[group.hypotheses_hold]
        return [str(number), *map(near, group.settings), *(up(x) if x else "" for x in limits), verdict]

    yield Heading("Groups")
    header = ("", "lr", "beta1", "beta2", "eps", "decay", "Step ≤", "Weight ≤", "Hypotheses")
    yield Table([row(*numbered) for numbered in enumerate(audit.groups, 1)], header)
    if len(audit.groups) > _GROUPS_IN_FULL:
        yield (f"The first {_GROUPS_IN_FULL} follow in full. ", Code(".groups"), " has them all.")


def _departure(departure: Departure) -> tuple[str, str]:
    return "note" if departure.kind.voids < Voids.BOUND else "not covered", f"{departure}."


def _settings(group: Group) -> Table:
    return Table(
        [(Code(name), _exact(x), group.origins[name]) for name, x in group.settings._asdict().items()]
    )


def _limits(group: Group) -> Blocks:
    limits, kinds = group.limits, {departure.kind for departure in group.outside}
    if limits.max_update is None:
        if voided(group.outside) >= Voids.EVERYTHING:
            yield "Nothing is proved: see what lies outside the theory."
        else:
            yield "Nothing is proved: that takes β₁² < β₂ and eps > 0."
        return
    exempt = Kind.EXEMPT in kinds
    rows = {
        "R: the longest step in units of its lr, beside the decay": limits.max_update,
        "The longest step of any weight, lr·R": limits.max_step,
        "The most that a weight can grow in K steps": None if limits.max_weight else limits.max_growth,
        "The largest weight within K steps": limits.max_weight,
        "The largest of the weights that decay": limits.max_decayed_weight if exempt else None,
        "A weight that decays never climbs past R/weight_decay": limits.ceiling,
    }
    yield Table([(label, f"≤ {up(figure)}") for label, figure in rows.items() if figure is not None])
    words = "Proved, in exact arithmetic"
    if limits.basis != "proved":
        words = "Proved for plain AdamW at a constant lr, in exact arithmetic; tested beyond that"
    if Kind.SCHEDULE in kinds and limits.max_step is not None:
        words += f". They take it that the schedule never goes above lr = {near(group.settings.lr)}"
    wants = coverage.missing(group.problem, "K", "x1_max") if limits.max_step else ()
    yield f"{words}." + (f" For the largest weight, give {_names(wants)}." if wants else "")


def _hypotheses(group: Group) -> Blocks:
    yield ("Of ", Code(coverage.GENERAL.id), ", the theorem for any settings of PyTorch's AdamW:")
    yield Table([_hypothesis(one) for one in group.hypotheses], _HEADER)
    step = next(one for one in group.hypotheses if one.name == "step condition")
    if group.max_L and not step.holds:
        yield f"At these settings the step condition holds only if L is below about {_rough(group.max_L)}."


def _hypothesis(one: Hypothesis) -> tuple[Line, ...]:
    if one.holds is None:
        verdict = f"needs {_names(one.wants)}" if one.wants else "unknown"
    elif one.holds:
        verdict = "holds"
    else:
        verdict = f"fails by {'at least ' * bool(one.wants)}{_rough(one.factor)}×" if one.factor else "fails"
    return one.name, one.statement, _rough(one.value), _rough(one.limit), verdict


def _remedies(group: Group) -> Blocks:
    def change(remedy: Remedy) -> str:
        if remedy.value is None:
            return "no value will do"
        needed = f" or beyond, depending on {_names(remedy.wants)}" * bool(remedy.wants)
        return f"{_exact(getattr(group.settings, remedy.setting))} → {_exact(remedy.value)}{needed}"

    yield "The nearest value at which the hypotheses hold, with the other settings as they are:"
    yield Table([(Code(remedy.setting), change(remedy)) for remedy in group.remedies])
    if any(remedy.value is not None for remedy in group.remedies):
        also = " What is marked “not covered” above would have to go too." * (
            voided(group.outside) >= Voids.BOUND
        )
        yield f"Being covered does not make the bound small.{also}"


def _recipe(audit: Audit) -> Blocks:
    recipe = audit.recipe
    if recipe is None:
        wants = coverage.missing(audit.problem, *coverage.BOUND_INPUTS)
        if wants:
            yield (f"Give {_names(wants)}. ", Code("bounds.measure"), " estimates all but K from a model.")
        else:
            yield (
                "Floats cannot hold them at these inputs; ",
                Code("bounds compute"),
                " gives them exactly.",
            )
        return
    yield Code(recipe.code)
    yield ("With a constant lr, no clipping and no weight exempt from decay, ", *_guarantee(recipe.bound))
    if not recipe.hyperparameters.weight_decay:
        yield f"weight_decay may be up to {down(recipe.max_weight_decay)} if ‖x¹‖∞ ≤ {down(recipe.max_x1)}."
