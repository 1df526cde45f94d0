"""Taking a search back from a class."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Endpoint, validated
from crokodil.library.search.syntax import MAX_QUERY
from crokodil.teaching.withdrawals import take_back


class SearchSerializer(serializers.Serializer):
    q = serializers.CharField(max_length=MAX_QUERY)


class WithdrawnSerializer(serializers.Serializer):
    withdrawn = serializers.ListField(child=serializers.CharField(), help_text="It, and its rewordings.")


class Withdrawal(Endpoint):
    serializer_class = WithdrawnSerializer

    @extend_schema("searches_withdraw", request=SearchSerializer)
    def post(self, request: Request) -> Response:
        """Take a search back from your classes, with all that came of it."""
        words = validated(SearchSerializer, request)["q"]
        return self.show({"withdrawn": take_back(user=self.user, wordings=[words])})
