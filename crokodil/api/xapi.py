"""The part of an xAPI 1.0.3 record store that takes statements in. None can be read back."""

import io
import re
from typing import Any

from django.urls import re_path
from rest_framework import authentication, exceptions, permissions, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from crokodil.api import limits
from crokodil.api.media import IgnoreAccept, JSONParser
from crokodil.lms.models import StatementKey
from crokodil.lms.xapi.keys import find_key
from crokodil.lms.xapi.receiving import receive
from crokodil.lms.xapi.validation import check_uuid

VERSION = "1.0.3"
VERSION_HEADER = "X-Experience-API-Version"
MAX_BYTES = 2**21
MAX_STATEMENTS = 500
REQUESTS_A_MINUTE = 600


class TooLarge(exceptions.APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE
    default_detail = f"Send at most {MAX_STATEMENTS} statements and {MAX_BYTES >> 20} MB at a time."


class KeyAuthentication(authentication.BasicAuthentication):
    www_authenticate_realm = "xAPI"

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> tuple[Any, Any]:
        if key := find_key(userid, password):
            return key.teacher, key
        limits.spend(f"wrong-token:{request.META.get('REMOTE_ADDR')}", limit=limits.WRONG_TOKENS)
        raise exceptions.AuthenticationFailed("The key is wrong, or no longer valid.")


class Store(APIView):
    schema = None  # It is xAPI's, not ours.
    content_negotiation_class = IgnoreAccept

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {**super().default_response_headers, VERSION_HEADER: VERSION}


class About(Store):
    authentication_classes = ()
    permission_classes = (permissions.AllowAny,)

    def get(self, request: Request) -> Response:
        return Response({"version": [VERSION]})


class Statements(Store):
    authentication_classes = (KeyAuthentication,)

    def check_throttles(self, request: Request) -> None:
        limits.spend(f"xapi:{self.key.group_id}", limit=REQUESTS_A_MINUTE)

    @property
    def key(self) -> StatementKey:
        assert isinstance(self.request.auth, StatementKey)
        return self.request.auth

    def post(self, request: Request) -> Response:
        body = _body(request)
        batch = body if isinstance(body, list) else [body]
        if len(batch) > MAX_STATEMENTS:
            raise TooLarge
        return Response(receive(self.key, batch))

    def put(self, request: Request) -> Response:
        body, pk = _body(request), request.query_params.get("statementId", "").lower()
        check_uuid(pk, "statementId")
        if not isinstance(body, dict) or str(body.get("id", pk)).lower() != pk:
            raise exceptions.ParseError("Send one statement, whose id is statementId.")
        receive(self.key, [body | {"id": pk}])
        return Response(status=status.HTTP_204_NO_CONTENT)


def _body(request: Request) -> Any:
    if not re.fullmatch(r"1\.0(\.\d+)?", request.headers.get(VERSION_HEADER, "")):
        raise exceptions.ParseError(f"Send the header {VERSION_HEADER}: {VERSION}.")
    if request.content_type.partition(";")[0].strip().lower() != "application/json":
        raise exceptions.ParseError("Send statements as application/json, without attachments.")
    content = request.stream.read(MAX_BYTES + 1) if request.stream else b""
    if len(content) > MAX_BYTES:
        raise TooLarge
    return JSONParser().parse(io.BytesIO(content))


app_name = "xapi"
urlpatterns = [
    re_path(r"^about/?\Z", About.as_view(), name="about"),
    re_path(r"^statements/?\Z", Statements.as_view(), name="statements"),
]
