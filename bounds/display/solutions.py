"""The answer to an inverse question, in a few lines."""

from fractions import Fraction

from bounds.calculator.inputs import PROBLEM
from bounds.calculator.solving import Solution
from bounds.display.amounts import amount, given
from bounds.display.document import Code, Document, Heading, Line, Number
from bounds.display.numbers import down, near
from bounds.statements.symbols import TEXT, mean_l1


def answer(solution: Solution) -> Document:
    bound, theorem = solution.bound, solution.bound.theorem
    name, target = TEXT[PROBLEM[solution.unknown][0]], near(solution.target)
    lines: list[Heading | Line]
    if solution.value is None:
        lines = [Heading(f"No {name} meets the target {target}"), f"With {theorem.id}, {solution.reason}."]
        if bound.value is not None:
            least = amount(bound, theorem.bound, "upper")
            lines.append(("Its least value is ", *least, ", at ", *given(bound.inputs), "."))
        return Document(lines)
    value = (
        solution.value
        if isinstance(solution.value, int)
        else down(Fraction(bound.inputs.numbers[PROBLEM[solution.unknown][0]]))
    )
    lines = [
        Heading(f"The {'least' if solution.unknown == 'K' else 'largest'} {name} is {value}"),
        ("At ", *given(bound.inputs), ":"),
        (
            mean_l1,
            " ≤ ",
            Number(target),
            ", by ",
            Code(theorem.id),
            f" ({bound.basis}), for {theorem.rules[0].summary}.",
        ),
    ]
    if solution.reason:
        lines.append(f"That is the edge of the search: {solution.reason}.")
    if bound.vacuous:
        lines.append("The bound is vacuous here: an optimizer that never moves meets it too.")
    if not theorem.witnesses:
        lines.append(
            ("It needs the theorem's assumptions and settings, which ", Code("bounds compute"), " lists.")
        )
    return Document(lines)
