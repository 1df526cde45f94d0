from typing import Any

from rest_framework import serializers

from crokodil.core.text import one_line


class Id(serializers.IntegerField):
    """Small enough for both databases, and for JavaScript."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**53 - 1, **options)


class Line(serializers.CharField):
    """Measured as it will be stored: normalising can make a text longer than its column."""

    def run_validators(self, value: str) -> None:
        super().run_validators(value)
        super().run_validators(one_line(value))
