"""How the pack, the model and the background work stand, for an admin."""

from functools import cached_property

from crokodil.knowledge import building, consulting, indexing, studying
from crokodil.knowledge.models import Consultation, IndexRun, ModelDownload, PackBuild, StudyRun
from crokodil.knowledge.tools import Tools


class Status:
    def __init__(self) -> None:
        self.tools = Tools()
        self.services = self.tools.services
        self.build, self.download = PackBuild.current(), ModelDownload.current()
        self.study_error, self.outside_error = StudyRun.latest_error(), Consultation.current().error
        self.to_index = indexing.backlog(self.tools)
        self.index_error = IndexRun.current().error if self.to_index else ""
        self.is_building = self.build.is_wanted
        self.build_waits = building.waits_to_be_online(self.build)
        self.wants_model = self.services.wanted_model not in ("", self.services.model_name)
        is_current = self.wants_model and self.download.name == self.services.wanted_model
        self.model_error = self.download.error if is_current else ""

    @cached_property
    def waiting(self) -> int:
        """How many posts are yet to be read."""
        can_read = self.tools.versions.model or self.tools.versions.pack
        return sum(posts.count() for posts in studying.backlog(self.services)) if can_read else 0

    @cached_property
    def to_ask_about(self) -> int:
        return consulting.backlog(self.tools).count()

    @property
    def is_changing(self) -> bool:
        is_downloading = self.wants_model and not self.model_error
        is_indexing = self.to_index > 0 and not self.index_error
        return (
            (self.is_building and not self.build_waits) or is_downloading or is_indexing or self.waiting > 0
        )
