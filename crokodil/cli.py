"""The `crokodil` command."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from crokodil.core.folders import default_data_dir


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crokodil.settings")
    # Settings load before a command reads its options, so the demo's folder is chosen here.
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv and not os.environ.get("CROKODIL_DATA_DIR"):
        os.environ["CROKODIL_DATA_DIR"] = str(default_data_dir() / "demo")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal can show every title.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        execute_from_command_line(["crokodil", *sys.argv[1:]])
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Error: {error}")
