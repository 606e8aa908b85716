"""Run a command as if each stage of a search were slower: python -m benchmarks.slow_device FACTOR edge DIR ..."""

import sys
import time
from collections.abc import Callable

from gleanery.cli import main
from gleanery.edge.staged_search import STAGES
from gleanery.search.stages import Stages


def slowed(stage: Callable[..., object], factor: float) -> Callable[..., object]:
    def run(*arguments: object) -> object:
        start = time.process_time()
        reply = stage(*arguments)
        time.sleep((factor - 1) * (time.process_time() - start))
        return reply

    return run


if __name__ == "__main__":
    factor = float(sys.argv.pop(1))
    for name in STAGES if factor > 1 else ():
        setattr(Stages, name, slowed(getattr(Stages, name), factor))
    main()
