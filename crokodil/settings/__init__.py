"""Settings. With nothing set this is the embedded site; docs/settings.md has the variables."""

# ruff: noqa: F403
from crokodil.settings.accounts import *
from crokodil.settings.api import *
from crokodil.settings.data import *
from crokodil.settings.environment import *
from crokodil.settings.monitoring import *
from crokodil.settings.pages import *
from crokodil.settings.security import *
from crokodil.settings.work import *
