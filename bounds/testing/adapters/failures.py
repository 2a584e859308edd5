"""Tell an optimizer's refusal, which is a reason to skip a case, from its crash, which is a fault."""

import dis
import linecache
import re
import traceback

from bounds.testing.cases import Case

PROGRAM = "<case>"
"""The file name under which a case's program runs."""

_REFUSAL = re.compile(
    r"support|implement|must|only|requir|invalid|cannot|can't|allow|should|need|\buse\b", re.I
)
_NATIVE_REFUSAL = re.compile(r"(not |only |un)support|not implemented|must be (\w+ )?contiguous", re.I)
_SIGNATURE = re.compile(r"(keyword|keyword-only|positional) argument")


class Refusal(Exception):
    """The case was declined, for a stated reason."""


class Crash(Exception):
    """The optimizer raised an error that is no refusal. `miscalled` if it does not take such arguments."""

    def __init__(self, message: str, miscalled: bool) -> None:
        super().__init__(message)
        self.miscalled = miscalled


def classified(error: Exception, case: Case) -> Refusal | Crash:
    """A refusal is raised on purpose, as soon as the optimizer meets what it refuses, and says so."""
    trace = error.__traceback__
    frames = [frame for frame, _ in traceback.walk_tb(trace)]
    while trace and trace.tb_next:
        trace = trace.tb_next
    assert trace
    code, step = trace.tb_frame.f_code, frames[1].f_locals.get("step", 0)
    words = str(error) or linecache.getline(code.co_filename, trace.tb_lineno)  # a bare assert has only that
    message = " ".join(f"{type(error).__name__}: {words}".split())[:400]
    message = "".join(filter(str.isprintable, message))
    if "RecompileLimit" in type(error).__name__:
        return Refusal(message)  # the fault of the checks, for trying so many shapes
    native = dis.opname[code.co_code[trace.tb_lasti]] != "RAISE_VARARGS"
    if isinstance(error, TypeError | AttributeError) and (
        code.co_filename == PROGRAM or _SIGNATURE.search(message)
    ):
        return Crash(message, miscalled=True)
    clear: object
    if native:
        clear = isinstance(error, RuntimeError | TypeError) and _NATIVE_REFUSAL.search(message)
    else:
        typed = isinstance(error, ValueError | TypeError | AssertionError)
        clear = (typed and code.co_name != "load_state_dict") or _REFUSAL.search(str(error))
    if (clear or isinstance(error, NotImplementedError)) and case.is_new_at(step):
        return Refusal(message)
    return Crash(message, miscalled=False)
