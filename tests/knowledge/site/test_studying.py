"""Workers find what posts are about, and keep that in step with the posts, the pack and the model."""

import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from crokodil.core import jobs
from crokodil.knowledge import studying, upkeep
from crokodil.knowledge.models import ONLY, ModelDownload, Services, Study, StudyRun
from crokodil.knowledge.removals import remove_concept
from crokodil.knowledge.studies import main_concepts
from crokodil.knowledge.tools import Tools, shelf
from crokodil.recommendations import lists
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.corpus.viewpoints import recommender_for
from recommender.content.reading import Reader
from recommender.knowledge.building import Page, Wiki
from tests.school import titles

OTHER_WIKI = (
    Wiki(name="Other", language="en", site="https://e.org/wiki/", credit="Test"),
    [
        Page("Molten rock", "[[Molten rock|Lava]] is [[Heat|hot]]."),
        Page("Heat", "It melts [[Molten rock|lava]]."),
    ],
)


def concepts(post):
    return main_concepts([post.pk], 10)


def with_meaning(school):
    return int(recommender_for(school.ana).content.meaning.directions.known.sum())


@pytest.fixture
def other_model(minilm, tmp_path):
    """The same under another version."""
    folder = shutil.copytree(minilm, tmp_path / "model", ignore=shutil.ignore_patterns("model.onnx"))
    with (folder / "tokenizer.json").open("a") as file:
        file.write("\n")
    return str(folder)


def test_with_neither_pack_nor_model_there_is_no_work_and_words_still_recommend(school):
    school.publish("Lava lakes")
    school.post(school.ana, "Lava flows")

    assert upkeep.start_due() == 0
    assert titles(lists.for_you(school.ana)) == ["Lava lakes"]


@pytest.mark.usefixtures("with_pack")
def test_concepts_come_from_the_title_note_and_text_and_follow_an_edit(school):
    post = school.post(
        school.ana, "Photosynthesis", note="Needs chlorophyll", text="It happens in chloroplasts."
    )
    assert concepts(post) == []
    school.work()
    assert {"Photosynthesis", "Chlorophyll", "Chloroplast"} <= set(concepts(post))

    school.edit(post, note="")
    assert concepts(post) == []  # What was deleted must not show through, even for a moment.
    school.work()

    assert "Photosynthesis" in concepts(post)
    assert "Chlorophyll" not in concepts(post)


@pytest.mark.usefixtures("with_pack")
def test_a_post_that_is_edited_while_it_is_studied_is_studied_again(school, monkeypatch):
    post, really_read = school.post(school.ana, "Photosynthesis"), Reader.concepts

    def read(*arguments):
        monkeypatch.undo()
        school.edit(post, title="Mitosis")
        return really_read(*arguments)

    monkeypatch.setattr(Reader, "concepts", read)
    school.work()

    assert concepts(post) == ["Mitosis"]


@pytest.mark.usefixtures("with_pack")
def test_a_shared_concept_is_a_reason_until_it_is_gone(school):
    school.publish("Chlorophyll and the Calvin cycle")
    own = school.post(school.ana, "Calvin cycle, chlorophyll")
    school.work()
    current = school.explore(school.ana, surprise=0)
    [reason] = school.cards(current)["Chlorophyll and the Calvin cycle"].reasons

    school.edit(own, title="Lava")
    school.work()

    assert reason.startswith("Shares the concepts “Calvin cycle” and “Chlorophyll” with “Calvin cycle, chl")
    assert "withdrawn" in school.cards(current)["Chlorophyll and the Calvin cycle"].reasons[0]


@pytest.mark.usefixtures("with_model")
def test_the_model_finds_what_shares_no_word_once_it_has_arrived(school):
    school.publish("How plants turn sunlight into sugar")
    school.publish("The fall of the Roman empire")
    seed = school.post(school.ana, "Photosynthesis explained")
    assert lists.similar_to(school.ana, seed.resource_id) == []

    school.work()

    [card] = lists.similar_to(school.ana, seed.resource_id)
    assert (str(card.face.post), card.reasons) == (
        "How plants turn sunlight into sugar",
        ["Close in meaning to this page."],
    )


@pytest.mark.usefixtures("with_model")
def test_vectors_of_two_models_are_never_used_together(school, other_model):
    school.publish("Lava lakes")
    own = school.post(school.ana, "Volcanoes")
    school.work()
    snapshots.rebuild()
    assert with_meaning(school) == 2

    Services.objects.update(text_model=other_model)
    assert with_meaning(school) == 2  # The old one serves until the new one is there.
    upkeep.start_due()
    jobs.run_unfinished(ModelDownload)
    assert with_meaning(school) == 0
    studying.study([own.pk], Tools())
    assert with_meaning(school) == 1
    assert snapshots.is_stale()

    school.work()
    assert with_meaning(school) == 2
    snapshots.refresh()
    assert with_meaning(school) == 2
    assert not snapshots.is_stale()


@pytest.mark.usefixtures("with_pack", "with_model")
def test_a_new_pack_redoes_the_concepts_and_keeps_the_meaning(school, monkeypatch):
    post = school.publish("Lava is hot")
    school.work()
    snapshots.rebuild()

    def embedded():
        return int(recommender_for(school.ana).view.directions("embedder").known.sum())

    assert (concepts(post), embedded()) == (["Lava"], 1)
    monkeypatch.setattr(Reader, "meaning", lambda *_: pytest.fail("The meaning was made again."))

    shelf().install(OTHER_WIKI)
    assert embedded() == 0
    school.work()

    assert "Molten rock" in concepts(post)
    assert (embedded(), with_meaning(school)) == (1, 1)


@pytest.mark.usefixtures("with_model")
def test_a_model_that_does_not_work_is_reported_and_leaves_the_old_one_in_use(school, root, tmp_path):
    school.publish("Lava")
    school.work()
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("nonsense")

    Services.objects.update(text_model=str(tmp_path))
    school.work()

    assert "is not a sentence model" in root.get("/settings/knowledge/").text
    assert with_meaning(school) == 1
    assert upkeep.start_due() == 0
    ModelDownload.objects.update(ended_at=timezone.now() - timedelta(hours=1))
    assert upkeep.start_due() == 1


def test_offline_nothing_is_downloaded_and_the_admin_is_told(school, root):
    Services.objects.create(pk=ONLY, text_model="nobody/no-such-model")

    school.work()

    assert "has not been downloaded, and CROKODIL_OFFLINE is set" in root.get("/settings/knowledge/").text


@pytest.mark.usefixtures("with_model")
def test_switching_the_model_off_drops_its_vectors(school):
    school.publish("Lava")
    school.work()

    Services.objects.update(use_text_model=False)
    school.work()

    assert (with_meaning(school), bytes(Study.objects.get().meaning)) == (0, b"")


@pytest.mark.usefixtures("with_pack")
@pytest.mark.parametrize("part", ["pack.json", "store/CURRENT"])
def test_a_damaged_pack_is_reported_and_the_site_goes_on_without(school, root, part):
    school.publish("Lava lakes")
    [folder] = shelf().folder.glob("pack-" + "?" * 16)
    (folder / part).write_text("damaged")

    school.work()

    assert folder.name in root.get("/settings/knowledge/").text
    assert list(school.cards(school.explore(school.ana, topic="lava"))) == ["Lava lakes"]


@pytest.mark.usefixtures("with_pack")
@pytest.mark.parametrize(("fault", "deaths"), [(ValueError, 0), (SystemExit, 3)])
def test_a_text_that_fails_or_kills_the_worker_holds_up_no_other(school, monkeypatch, fault, deaths):
    posts = [school.post(school.ana, title) for title in ["Mitosis", "Bad", *["Mitosis"] * 5]]
    really_read, died = Reader.concepts, 0

    def read(reader, title, text):
        if title == "Bad":
            raise fault
        return really_read(reader, title, text)

    monkeypatch.setattr(Reader, "concepts", read)
    for _ in range(10):
        try:
            school.work()
        except SystemExit:
            died += 1

    assert (died, [len(concepts(post)) for post in posts]) == (deaths, [1, 0, 1, 1, 1, 1, 1])
    assert not StudyRun.current().is_running


@pytest.mark.usefixtures("with_pack")
def test_a_concept_that_is_removed_during_a_study_is_not_stored(school, monkeypatch):
    post, really_read = school.post(school.ana, "Mitosis"), Reader.concepts

    def read(*arguments):
        remove_concept("Mitosis", resource=post.resource_id)
        return really_read(*arguments)

    monkeypatch.setattr(Reader, "concepts", read)
    school.work()

    assert Study.objects.get().concepts == []


@pytest.mark.usefixtures("with_pack", "with_model")
def test_a_worker_without_the_pack_destroys_nothing_and_is_made_up_for(school, settings, tmp_path):
    old, folder = school.post(school.ana, "Mitosis"), settings.KNOWLEDGE_DIR
    school.work()
    generation, new = Services.current().generation, school.post(school.ana, "Lava")

    settings.KNOWLEDGE_DIR = tmp_path
    school.work()
    assert (concepts(old), concepts(new), with_meaning(school)) == (["Mitosis"], [], 2)
    settings.KNOWLEDGE_DIR = folder
    school.work()

    assert (concepts(new), Services.current().generation) == (["Lava"], generation)


@pytest.mark.usefixtures("with_pack")
def test_without_the_models_files_concepts_are_still_found(school, root):
    Services.objects.create(pk=ONLY, text_model="/gone", model_name="/gone", model_version="1")
    post = school.post(school.ana, "Lava")

    school.work()

    assert concepts(post) == ["Lava"]
    assert "files are missing" in root.get("/settings/knowledge/").text


def test_several_workers_study_posts_side_by_side_and_none_twice(school, with_pack, settings):
    settings.STUDY_LANES = 3
    posts = [school.post(school.ana, f"Lava {n}") for n in range(7)]
    assert upkeep.start_local() == 3
    lanes = [StudyRun.claim(pk) for pk in (1, 2, 3)]

    for done, lane in enumerate(lanes, 1):
        studying.run(lane)
        assert {post for post in posts if concepts(post)} == {post for post in posts if post.pk % 3 < done}
    assert upkeep.start_local() == 0
