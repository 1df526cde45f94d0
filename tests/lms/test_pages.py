from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from crokodil.lms.models import StatementKey
from crokodil.lms.xapi.keys import find_key
from tests.lms.logs import WEEK, as_csv, home, upload, view, worked


def test_a_teacher_uploads_answers_the_question_and_removes_the_import(school, group):
    tess, logs = school.browser(school.tess), reverse("class_logs", args=[group.pk])
    file = SimpleUploadedFile(
        "spring.csv", as_csv([view("1/02/24, 10:00", 7, 11, "Lava"), home("1/02/24, 10:00", -1)])
    )

    assert (
        "Reading the file" in tess.post(logs, {"file": file, "time_zone": "Europe/Berlin"}, follow=True).text
    )
    job = worked(group.log_imports.get())
    question = tess.get(job.get_absolute_url()).text
    assert "1 February 2024" in question
    assert "2 January 2024" in question

    tess.post(reverse("class_log_order", args=[group.pk, job.pk]), {"first": "day"})
    summary = tess.get(worked(job).get_absolute_url(), headers={"HX-Request": "true"}).text
    assert "1 event added." in summary
    assert "Done by Moodle itself" in summary
    assert f"{group.events.get().at:%F %R}" == "2024-02-01 09:00"
    assert "spring.csv" in tess.get(logs).text

    tess.post(reverse("class_log_remove", args=[group.pk, job.pk]))
    worked(job)
    assert "spring.csv" not in tess.get(logs).text
    assert not group.events.exists()


def test_an_import_is_reached_only_through_its_own_class(school, group):
    job, tess = upload(school, group, WEEK), school.tess
    other = school.klass(name="9c", teacher=school.user("tom", teacher=True))

    assert school.browser(tess).get(job.get_absolute_url()).status_code == 200
    for pk in (group.pk, other.pk):
        assert (
            school.browser(school.tess).post(reverse("class_log_remove", args=[pk, job.pk])).status_code
            == 404
        )


def test_a_key_is_shown_once_and_can_be_replaced_and_revoked(school, group):
    tess, page, name = school.browser(school.tess), reverse("class_key", args=[group.pk]), f"class-{group.pk}"

    first, second = (tess.post(page).context["password"] for _time in range(2))

    assert (bool(find_key(name, first)), bool(find_key(name, second))) == (False, True)
    assert second not in tess.get(page).text + str(StatementKey.objects.values().get())
    tess.post(page, {"revoke": ""})
    assert not find_key(name, second)
