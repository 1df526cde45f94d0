import pytest

from crokodil.library.activities import add_activity, delete_activity
from crokodil.library.classes import activities_of, posts_of
from crokodil.library.models import Activity
from crokodil.teaching.goals import set_goal
from tests.lti.conftest import account, klass, refusal, roles
from tests.lti.platform import DEEP, LTI


@pytest.fixture
def cells(site):
    site.teach()
    return add_activity(user=account("tina"), name="Cells", parent=klass().root)


def tree(course):
    return set(activities_of(klass(course)).filter(group=None).values_list("name", flat=True))


def url_of(name, course):
    return activities_of(klass(course)).get(name=name).get_absolute_url()


def test_a_deep_link_leads_to_the_chosen_or_a_new_activity(site, cells):
    old, new = site.link(cells), site.link(cells, "Mitosis")

    assert site.launch("lea", custom=old).url == cells.get_absolute_url()
    assert site.launch("lea", custom=new).url == Activity.objects.get(parent=cells).get_absolute_url()


def test_cancelling_answers_with_no_link_and_the_platform_s_data(site, cells):
    site.publish_keys()
    chooser = site.teach(choose=True)

    page = chooser.client.post(chooser.url, {"cancel": ""})

    answer = site.lms.verify(page.context["fields"]["JWT"], site.lms.url)
    assert (answer[DEEP + "content_items"], answer[DEEP + "data"]) == ([], "d")
    assert page.context["url"] == f"{site.lms.url}/chosen"
    assert "form-action 'self' https:" in page["Content-Security-Policy"]


def test_only_a_teacher_links_and_only_to_that_class(site, cells):
    assert "Only the course’s teachers" in refusal(site.launch("lea", choose=True))
    chooser = site.teach(course="8", choose=True)

    assert chooser.client.post(chooser.url, {"activity": cells.pk}).context["form"].errors
    assert site.teach(course="8").client.get(chooser.url).status_code == 400


def test_the_answer_goes_only_to_a_web_address(site):
    wishes = {"deep_link_return_url": "javascript:alert(1)", "accept_types": ["ltiResourceLink"]}

    assert "https://" in refusal(site.teach(choose=True, **{DEEP + "deep_linking_settings": wishes}))


def test_a_link_to_a_deleted_activity_or_another_class_s_leads_to_the_class(site, cells):
    link = site.link(cells)
    site.launch("lea"), site.teach("tom", course="8")
    assert site.launch("lea", course="8", custom=link).url == klass("8").root.get_absolute_url()

    delete_activity(user=account("tina"), activity=cells)
    response = site.launch("max", custom=link)
    assert "not in this class" in response.client.get(response.url).text


@pytest.mark.parametrize(("who", "signs"), [("tina", "history"), ("tina", "link"), ("tom", "history link")])
def test_a_copied_course_has_the_tree_and_none_of_last_term(site, school, cells, who, signs):
    link = site.link(cells)
    site.launch("lea")
    school.post(account("tina"), "Starter", into=[cells])
    school.post(account("lea"), "Homework", into=[cells])
    add_activity(user=account("lea"), name="Lea’s corner", parent=cells)
    custom = {"context_history": "99,7" if "history" in signs else "$Context.id.history"}

    site.teach(who, course="8", custom=custom | (link if "link" in signs else {}))

    assert roles("8") == {who.title(): "teacher"}
    assert tree("8") == {"Cells"}
    assert [post.title for post in posts_of(klass("8"))] == ["Starter"]
    assert site.launch("max", course="8", custom=link).url == url_of("Cells", "8") != cells.get_absolute_url()


def test_a_copied_course_says_what_was_left_out(site, school, cells):
    site.launch("lea")
    homework = school.post(account("lea"), "Homework", into=[cells])
    set_goal(teacher=account("tina"), group=klass(), activity=cells, target=homework.resource_id)

    response = site.teach(course="8", custom={"context_history": "7"})

    assert (
        "“Cells” pointed to a link that was not copied" in response.client.get(response.url, follow=True).text
    )
    assert not klass("8").goals.exists()


def test_a_course_is_copied_once_and_a_copy_of_a_copy_keeps_the_first_links(site, cells):
    link = site.link(cells)
    site.teach(course="8", custom=link)
    Activity.objects.filter(parent=klass("8").root).update(name="Cell biology")
    site.teach(course="8", custom=link | {"context_history": "7"})
    assert tree("8") == {"Cell biology"}

    site.teach("tom", course="9", custom={"context_history": "8,7"})
    response = site.teach("tom", course="9", custom=link | {"context_history": "8,7"})

    assert tree("9") == {"Cell biology"}
    assert response.url == url_of("Cell biology", "9")


def test_typing_a_parameter_gets_nobody_another_s_tree(site, cells):
    link, history = site.link(cells), {"context_history": "7"}
    forged = {"crokodil_link": link["crokodil_link"].partition(":")[0] + ":made-up"}
    site.launch("lea")
    site.platform.deployments.create(key="2")

    for custom in (history, link, history | forged):
        site.teach("tom", course="8", custom=custom)
    site.teach("lea", course="9", custom=history | link)
    site.teach("tina", course="10", custom=history | link, **{LTI + "deployment_id": "2"})

    assert tree("8") == tree("9") == tree("10") == set()
