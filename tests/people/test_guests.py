"""How the guest of a locked account looks to its class."""

import pytest
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.privacy.stand_ins import stand_in_for


@pytest.fixture
def post(school):
    group, ana = school.klass(school.ana, school.ben), school.ana
    ana.created_for, ana.locked_at = group, timezone.now()
    ana.save()
    return school.post(stand_in_for(ana), "Lava", into=[group.root])


def test_a_guests_link_is_not_said_to_be_from_the_catalogue(school, post):
    ben = school.browser(school.ben)
    listed = school.post(User.objects.catalogue(), "Basalt", audience="everyone")
    answer = school.api(school.ben).get(f"/api/v1/resources/{post.resource_id}/posts/").json()

    assert list(ben.get(post.get_absolute_url()).context["page"]) == [post]
    assert [each["id"] for each in answer["results"]] == [post.pk]
    assert "This is from the catalogue" in ben.get(listed.get_absolute_url()).text


def test_a_guests_page_has_no_username_and_offers_no_friendship(school, post):
    ben = school.browser(school.ben)

    guest, teacher = (ben.get(each.get_absolute_url()).text for each in (post.owner, school.tess))

    assert "Ana (guest)" in guest
    assert post.owner.username not in guest
    assert ("Add friend" in guest, "Add friend" in teacher) == (False, True)
