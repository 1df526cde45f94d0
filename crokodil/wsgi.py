import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crokodil.settings")

application = get_wsgi_application()

# Import every view now, and spare the collector from walking all that code in the middle of requests.
reverse("home")
gc.freeze()
