"""Run independent pieces of work side by side. The kernels release the interpreter lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor


def count_threads(n_jobs: int | None) -> int:
    """The threads that `n_jobs` asks for: None and -1 mean every core, -2 all but one."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return max(1, (os.process_cpu_count() or 1) + 1 + (n_jobs or -1))


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> list[Result]:
    """The result for each item, in the order of the items."""
    items = list(items)
    n_threads = min(count_threads(n_jobs), len(items))
    if n_threads <= 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(n_threads)
    try:
        return list(pool.map(work, items))
    finally:
        # After Ctrl-C, do not start what is still queued.
        pool.shutdown(wait=False, cancel_futures=True)
