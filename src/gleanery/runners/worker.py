"""Each process of `Workers` runs this program."""

import gc
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

SIZE_BYTES = 8


def main() -> None:
    gc.set_threshold(20_000)  # we make many objects, and few cycles
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library that prints must not corrupt the replies
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    do: Callable[[Any], object] | None = None
    while size := int.from_bytes(sys.stdin.buffer.read(SIZE_BYTES)):
        reply: tuple[bool, object]
        try:
            message = pickle.loads(sys.stdin.buffer.read(size))
            if do is None:
                do, reply = message(), (True, None)
                gc.freeze()
            else:
                reply = True, do(message)
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = False, error
        packed = pickle.dumps(reply)
        try:
            replies.write(len(packed).to_bytes(SIZE_BYTES) + packed)
            replies.flush()
        except BrokenPipeError:
            os._exit(1)


def _end_with(parent: int) -> None:
    """A killed parent's lock is free at once, so its workers must stop writing too."""
    if sys.platform == "win32":  # where an orphan keeps its parent's id
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(0.1)
    os._exit(1)


if __name__ == "__main__":
    main()
