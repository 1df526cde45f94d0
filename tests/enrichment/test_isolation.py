import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ValidationError

from crokodil.enrichment.readers import isolation, read_file
from crokodil.enrichment.readers.contract import Format, Source
from tests.enrichment import samples


def read(order=b"", seconds=60):
    return isolation.read(Format("document", "tests.enrichment.unruly_reader", seconds), Source(order, "a"))


def test_one_child_reads_file_after_file_and_knows_no_settings():
    first = read()

    assert first.title == read().title != str(os.getpid())
    assert "PYTHONPATH" in first.text
    assert "CROKODIL" not in first.text


@pytest.mark.parametrize(
    ("order", "seconds", "cause"),
    [
        (b"hang", 0.1, "too long"),
        (b"crash", 60, "too complex"),
        pytest.param(
            b"swell",
            60,
            "too much memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="No limit."),
        ),
    ],
)
def test_a_reader_that_runs_wild_fails_only_its_own_file(order, seconds, cause):
    with pytest.raises(ValidationError, match=cause):
        read(order, seconds)

    assert read().title


def test_threads_get_their_own_results():
    words = [f"Word {number}" for number in range(12)]

    with ThreadPoolExecutor(6) as threads:
        found = threads.map(lambda word: read_file(samples.pdf([(11, word)]), name="a").text, words)

    assert list(found) == words


def test_the_web_process_loads_no_parser():
    code = "import sys, crokodil.enrichment.readers; print(*sys.modules)"

    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert "crokodil.enrichment.readers" in loaded
    assert not loaded & {"trafilatura", "py3langid", "pypdfium2", "pptx", "docx", "numpy", "lxml"}
