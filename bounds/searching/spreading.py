"""Hand runs to an executor, and collect them in order."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import Any

from bounds.errors import InputError, require
from bounds.runs import RunResult, run
from bounds.runs.jobs import Progress

Case = Mapping[str, Any]
"""The arguments of one `bounds.run`."""

_CONNECT_SECONDS = 10


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `results` has the runs that had finished, and None for the others."""

    def __init__(self, results: list[RunResult | None]) -> None:
        super().__init__()
        self.results = results


def gather(
    cases: Sequence[Case], executor: Executor | None, progress: Progress | None, at_once: int = 1
) -> list[RunResult]:
    """Run each case. With no executor they run in this process, `at_once` at a time."""
    stop = Event()

    def heed(_: float) -> None:
        if stop.is_set():
            raise CancelledError

    with ExitStack() as stack:
        local: dict[str, Any] = {} if executor else {"progress": heed}
        executor = executor or stack.enter_context(ThreadPoolExecutor(at_once))
        futures = []
        try:
            for case in cases:
                futures.append(executor.submit(_run, {**case, **local}))
            for count, future in enumerate(as_completed(futures), start=1):
                future.result()
                if progress:
                    progress(count / len(cases))
        except KeyboardInterrupt:
            finished = [f.result() if f.done() and not f.exception() else None for f in futures]
            raise Interrupted(finished + [None] * (len(cases) - len(futures))) from None
        finally:
            stop.set()
            for future in futures:
                future.cancel()
        return [future.result() for future in futures]


@contextmanager
def dask_executor(scheduler: str | None) -> Iterator[Executor | None]:
    """The executor of the Dask scheduler at that address; or None, for this process."""
    if scheduler is None:
        yield None
        return
    require("distributed", "dask")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError("scheduler", f"no Dask scheduler answers at {scheduler!r}") from error
    with client:
        yield client.get_executor(pure=False)


def _run(case: Case) -> RunResult:
    """One argument, because Dask's `submit` would take some of `run`'s keywords for its own."""
    return run(**case)
