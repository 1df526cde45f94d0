import gzip

import pytest
from django.core.management import CommandError, call_command

from crokodil.accounts.models import User
from crokodil.exchange.datasets import read_dataset
from crokodil.library.models import Post
from tests.exchange.helpers import export

ASSIGNMENTS = "user,resource,tag,time\n1,10,null,2009-04-02\n1,10,rock,2009-04-01\n2,11,Björk,\n,10,pop,\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "assignments.csv.gz").write_bytes(gzip.compress(ASSIGNMENTS.encode()))
    (tmp_path / "resources.csv").write_text("resource,title,url\n10,Queen,http://e.org/queen\n11,,\n")
    (tmp_path / "friendships.csv").write_text("user,friend\n1,2\n2,1\n")
    return tmp_path


def rewrite(folder, text, encoding="utf-8"):
    (folder / "assignments.csv.gz").write_bytes(gzip.compress(text.encode(encoding)))


def test_a_folder_becomes_users_friends_and_public_posts_once(db, folder):
    for _ in range(2):
        call_command("load_dataset", folder)

    first, second = User.objects.people().order_by("username")
    [post] = export(first)["posts"]
    assert (post["title"], post["audience"], post["saved_at"]) == (
        "Queen",
        "everyone",
        "2009-04-01T00:00:00Z",
    )
    assert [tag["label"] for tag in post["tags"]] == ["null", "rock"]
    assert second.posts.get().site == "dataset.invalid"
    assert list(first.friends()) == [second]
    assert Post.objects.count() == 3
    assert not first.has_usable_password()


@pytest.mark.parametrize(
    "spelt",
    [
        ASSIGNMENTS.replace(",", ";"),
        ASSIGNMENTS.replace("2009-04-02", "2009/04/02").replace("2009-04-01", "1 Apr 2009"),
        "\ufeff" + ASSIGNMENTS.replace("\n", "\r\n,,,\r\n"),
        "Tags of 2009\n\n" + ASSIGNMENTS.replace("user,resource", "User, RESOURCE"),
    ],
)
def test_tables_as_spreadsheets_save_them_read_the_same(folder, spelt):
    clean = read_dataset(folder)

    rewrite(folder, spelt)

    assert read_dataset(folder) == clean


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (ASSIGNMENTS + "3,10,x,01/02/2009\n", "utf-8", "line 6: “01/02/2009” is not a date"),
        (ASSIGNMENTS + "3,10,x,y,2009-01-02\n", "utf-8", "line 6: The row has 5 cells"),
        (ASSIGNMENTS + "3,10,x,April 2009\n", "utf-8", "line 6: “April 2009” is not a date"),
        ("who,what\n1,2\n", "utf-8", "columns user, resource, tag"),
        (ASSIGNMENTS, "cp1252", "not UTF-8"),
    ],
)
def test_a_bad_table_is_named_and_loads_nothing(db, folder, text, encoding, cause):
    rewrite(folder, text, encoding)

    with pytest.raises(CommandError, match=f"assignments.csv.gz.*{cause}"):
        call_command("load_dataset", folder)
    assert not User.objects.exists()


def test_a_data_set_never_posts_in_a_real_persons_name(school, folder):
    school.user("1")

    with pytest.raises(CommandError, match="somebody's account"):
        call_command("load_dataset", folder)
    assert not Post.objects.exists()
