from crokodil.library.models.activities import Activity, Share
from crokodil.library.models.posts import (
    Audience,
    Filing,
    Hiding,
    Post,
    PostText,
    PublicChange,
    Resource,
    Withdrawal,
)
from crokodil.library.models.rulings import Ruling, Withholding
from crokodil.library.models.search import SearchEntry
from crokodil.library.models.tags import Tag, Tagging, TagType

__all__ = [
    "Activity",
    "Audience",
    "Filing",
    "Hiding",
    "Post",
    "PostText",
    "PublicChange",
    "Resource",
    "Ruling",
    "SearchEntry",
    "Share",
    "Tag",
    "TagType",
    "Tagging",
    "Withdrawal",
    "Withholding",
]
