"""How endpoints are described in OpenAPI."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.utils import Direction, OpenApiResponse
from rest_framework import serializers

_REFUSALS = {
    "400": "Bad input, or something that cannot be done; `detail` says why.",
    "401": "The token is missing or wrong.",
    "403": "You may see this, but not change it in that way.",
    "404": "It does not exist, or you may not see it.",
    "415": "The body is not of the type that this address takes.",
    "429": "Too many requests.",
}
_RETRY_AFTER = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField()
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="For bad input, the faults of each field.",
    )


class AutoSchema(openapi.AutoSchema):
    def get_operation_id(self) -> str:
        action = getattr(self.view, "action", None)
        return f"{self.get_tags()[0]}_{action}" if action else super().get_operation_id()

    def get_summary(self) -> str:
        """A docstring's first paragraph is the summary, and the rest the description."""
        return super().get_description().partition("\n\n")[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        return super().get_description().partition("\n\n")[2]

    def get_request_serializer(self) -> Any:
        """A subject's serializer is for its answers only."""
        return None if hasattr(self.view, "action") else super().get_request_serializer()

    def _get_response_bodies(self, direction: Direction = "response") -> dict[str, Any]:
        responses = super()._get_response_bodies(direction)
        impossible = {"GET": ("403", "415"), "DELETE": ("415",)}.get(self.method, ())
        for code, meaning in _REFUSALS.items():
            if code not in impossible:
                responses[code] = self._get_response_for_code(OpenApiResponse(ErrorSerializer, meaning), code)
        responses["429"]["headers"] = {"Retry-After": _RETRY_AFTER}
        return responses
