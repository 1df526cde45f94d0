import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from tests.school import notices


class Desk:
    """Somebody at the admin site, who presses its buttons."""

    def __init__(self, school, user):
        self.user, self.browser = user, school.browser(user)

    def url(self, page, view="changelist", *args):
        return reverse(f"admin:curation_{page}_{view}", args=args)

    def get(self, page, view="changelist", *args, **query):
        return self.browser.get(self.url(page, view, *args), query)

    def post(self, page, view, *args, **data):
        return self.browser.post(self.url(page, view, *args), data, follow=True)

    def rows(self, page, **query):
        return list(self.get(page, **query).context["cl"].result_list)

    def ask(self, page, action, ids, **data):
        return self.post(page, "changelist", action=action, _selected_action=ids, index=0, **data)

    def agree(self, question, **data):
        sent = {}
        for name, value in question.context["hidden"]:
            sent.setdefault(name, []).append(value)
        return self.browser.post(question.wsgi_request.get_full_path(), sent | data, follow=True)

    def act(self, page, action, ids, **data):
        """Do it, confirm if asked, and return what the page then says."""
        response = self.ask(page, action, ids)
        return notices(self.agree(response, **data) if "hidden" in response.context else response)


@pytest.fixture
def root(school):
    return school.user("root", admin=True)


@pytest.fixture
def desk(school, root):
    return Desk(school, root)


@pytest.fixture
def staff(school):
    def staff(name, *codenames):
        user = school.user(name)
        user.is_staff = True
        user.save()
        user.user_permissions.set(
            Permission.objects.filter(content_type__app_label="curation", codename__in=codenames)
        )
        return Desk(school, user)

    return staff
