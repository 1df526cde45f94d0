from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts import credentials
from crokodil.api import limits
from crokodil.api.base import Endpoint, no_content, validated
from crokodil.api.people import PersonSerializer


class NameSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, allow_blank=True, max_length=150)


class PasswordSerializer(serializers.Serializer):
    old = serializers.CharField(trim_whitespace=False)
    new = serializers.CharField(trim_whitespace=False)


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField(source="key")


class Me(Endpoint):
    serializer_class = PersonSerializer

    def get(self, request: Request) -> Response:
        """Whose token this is."""
        return self.show(self.user)

    @extend_schema(request=NameSerializer)
    def patch(self, request: Request) -> Response:
        """Change your name."""
        self.user.name = validated(NameSerializer, request).get("name", self.user.name)
        self.user.save(update_fields=["name"])
        return self.show(self.user)


class Password(Endpoint):
    @extend_schema("me_change_password", request=PasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password.

        This signs you out of every browser. Your token stays.
        """
        given = validated(PasswordSerializer, request)
        limits.spend(f"password:{self.user.pk}", limit=limits.PASSWORD_CHANGES)
        credentials.change_password(self.user, **given)
        return no_content()


class Token(Endpoint):
    serializer_class = TokenSerializer

    @extend_schema("me_replace_token", request=None, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """Replace your token. The present one stops working."""
        return self.show(credentials.replace_token(self.user), status.HTTP_201_CREATED)

    @extend_schema("me_revoke_token")
    def delete(self, request: Request) -> Response:
        """Revoke your token."""
        credentials.revoke_token(self.user)
        return no_content()
