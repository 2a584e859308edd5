"""`bounds prove` beside `import sympy`, and the kernel beside z3 on the same lines."""

import sys
from collections import Counter
from pathlib import Path

from timing import duration, process, side_by_side, table

from proofs.report import check_all

sys.path.append(str(Path(__file__).parents[1]))

from tests.proofs.opinion import opinion, scalar_lemmas

BOUNDS = Path(sys.executable).with_name("bounds")
COMMANDS = ("prove", "prove --latex", "prove --constants 4 15", "prove --constants 3 6.3")

jobs = [process(BOUNDS, *command.split()) for command in COMMANDS]
times = side_by_side(*jobs, process(sys.executable, "-c", "import sympy"), repeats=3)
names = [*(f"`bounds {command}`" for command in COMMANDS), '`python -c "import sympy"`']
table(("Whole process", "Time"), zip(names, map(duration, times), strict=True))

report, answers = check_all(), []
facts = {fact for outcome in report.outcomes for proof in outcome.proofs for fact in proof.facts}
lemmas = [(premises, claim) for _, premises, claim in scalar_lemmas(report)]


def check_again():
    for rule, *arguments in (fact.reason for fact in facts):
        rule(*arguments)


def ask_z3():
    answers[:] = [opinion(*lemma) for lemma in lemmas]


ours, theirs = map(duration, side_by_side(check_again, ask_z3, repeats=3))
confirmed = Counter(answers)["confirmed"]
table(
    ("Checker", "Work", "Time"),
    [
        ("The kernel", f"checks all {len(facts)} inferences, given their certificates", ours),
        ("z3", f"confirms {confirmed} of the {len(lemmas)} scalar lemmas, with no certificates", theirs),
    ],
)
