from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, validated
from crokodil.api.media import JSONParser
from crokodil.api.shown_posts import TagSerializer
from crokodil.exchange import imports
from crokodil.exchange.models import Import
from crokodil.library.models import Audience

Stage = Import.Stage


def _lists_of_texts(help_text: str) -> serializers.ListField:
    texts = serializers.ListField(child=serializers.CharField())
    return serializers.ListField(child=texts, help_text=help_text)


class ExampleSerializer(serializers.Serializer):
    url = serializers.CharField()
    title = serializers.CharField()
    tags = TagSerializer(many=True)
    paths = _lists_of_texts("The activities that it would be filed in.")


class SummarySerializer(serializers.Serializer):
    added = serializers.IntegerField()
    merged = serializers.IntegerField()
    skipped = serializers.IntegerField()
    remarks = _lists_of_texts("Pairs of an entry and what was wrong with it.")

    def get_attribute(self, job: Import) -> Any:
        """A job stores an empty one until it has got that far."""
        return super().get_attribute(job) or None


class PreviewSerializer(SummarySerializer):
    examples = ExampleSerializer(many=True)
    reads_pages = serializers.SerializerMethodField(help_text="Whether the server will request the links.")

    def get_reads_pages(self, preview: Any) -> bool:
        return not settings.OFFLINE


class ImportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    stage = serializers.ChoiceField(Stage.choices)
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    preview = PreviewSerializer(allow_null=True)
    summary = SummarySerializer(allow_null=True)
    kept = serializers.IntegerField(help_text="Posts that an undo left, because you had changed them.")
    error = serializers.CharField(help_text="Why it failed.")
    created_at = serializers.DateTimeField()


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField()


class ConfirmationSerializer(serializers.Serializer):
    audience = serializers.ChoiceField(
        Audience.choices, required=False, help_text="By default private, unless the file says otherwise."
    )


class Imports(Subject):
    serializer_class = ImportSerializer
    parser_classes = (parsers.MultiPartParser,)

    def job(self, pk: int, *stages: Stage) -> Import:
        """With `stages`, refuse at any other: the service would do nothing, and a script would not know."""
        job = get_object_or_404(self.user.imports, pk=pk)
        if stages and job.stage not in stages:
            raise ValidationError(f"The import's stage is “{job.stage}”, not “{stages[0]}”.")
        return job

    def list(self, request: Request) -> Response:
        """Your recent imports."""
        return self.page(self.user.imports.all())

    @extend_schema(request=UploadSerializer)
    def create(self, request: Request) -> Response:
        """Upload a file. Nothing is imported until you confirm it."""
        job = imports.queue_import(owner=self.user, **validated(UploadSerializer, request))
        return self.show(job, status.HTTP_201_CREATED)

    def retrieve(self, request: Request, pk: int) -> Response:
        """An import. Ask again while it is reading, importing or undoing."""
        return self.show(self.job(pk))

    @extend_schema(request=ConfirmationSerializer)
    @action(["post"], detail=True, parser_classes=[JSONParser])
    def confirm(self, request: Request, pk: int) -> Response:
        """Import what was previewed."""
        job = self.job(pk, Stage.PREVIEWED, Stage.IMPORTING, Stage.IMPORTED)
        imports.confirm_import(job, audience=validated(ConfirmationSerializer, request).get("audience", ""))
        return self.show(job)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: int) -> Response:
        """Stop an import. What it has imported by then stays, and `undo` takes that back."""
        job = self.job(pk)
        imports.cancel_import(job)
        return self.show(self.job(pk, Stage.CANCELLED))

    @action(["post"], detail=True)
    def undo(self, request: Request, pk: int) -> Response:
        """Take back an import. Posts that you have changed since stay."""
        if not (job := self.job(pk)).can_be_undone:
            job = self.job(pk, Stage.IMPORTED, Stage.UNDOING, Stage.UNDONE)
        imports.undo_import(job)
        return self.show(job)
