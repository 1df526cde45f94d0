from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    default_site = "crokodil.privacy.admin_site.AdminSite"
