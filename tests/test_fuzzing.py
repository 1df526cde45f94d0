import pytest

from benchmarks.fuzz import corpus
from benchmarks.fuzz.targets import TARGETS
from benchmarks.fuzz.world import World

pytestmark = pytest.mark.long


@pytest.mark.parametrize("name", TARGETS)
def test_every_target_reads_and_stores_its_seeds(db, settings, tmp_path, name):
    settings.MEDIA_ROOT, world, seeds = tmp_path, World(), corpus.seeds(name)

    unread = [seed for seed in seeds if not TARGETS[name].run(world, seed)]

    assert seeds
    assert all(b'rel="alternate"' in seed for seed in unread)  # A page has no entries of its own.
