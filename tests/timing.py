import time
from contextlib import contextmanager


@contextmanager
def quickly(seconds=1):
    """For an input that would take many times as long if the work grew with the square of its size."""
    began = time.thread_time()
    yield
    assert time.thread_time() - began < seconds
