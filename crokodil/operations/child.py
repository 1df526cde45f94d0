"""`python -m crokodil.operations.child MODULE ARGS…` runs a module until standard input closes.

The supervisor holds the other end, so its children stop when it says so, and also when it is killed.
"""

import os
import runpy
import signal
import sys
import threading


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
