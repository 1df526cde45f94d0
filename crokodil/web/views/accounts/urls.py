from allauth.account import views as allauth
from django.urls import path

from crokodil.web.views.accounts import account, knowledge, locks, notices, privacy, single_sign_on, tools

urlpatterns = [
    # The rest of allauth's pages need an e-mail server.
    path("setup/<slug:token>/", account.setup, name="setup"),
    path("accounts/login/", account.SignIn.as_view(), name="account_login"),
    path("accounts/demo/", account.demo_sign_in, name="demo_sign_in"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", account.SignUp.as_view(), name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path("accounts/password/choose/", locks.choose_password, name="password_choose"),
    path("accounts/locked/", locks.locked, name="account_locked"),
    path("settings/shared-browser/", locks.mark_shared, name="browser_shared"),
    path("settings/", account.settings, name="settings"),
    path("accounts/<slug:provider_id>/login/", single_sign_on.begin, name="openid_connect_login"),
    path("accounts/<slug:provider_id>/callback/", single_sign_on.callback, name="openid_connect_callback"),
    path("accounts/cancelled/", single_sign_on.failed, name="socialaccount_login_cancelled"),
    path("settings/unlink/", single_sign_on.unlink, name="sso_unlink"),
    path("notices/", notices.index, name="notices"),
    path("settings/my-data/", privacy.download, name="my_data"),
    path("settings/delete/", privacy.close, name="account_close"),
    path("settings/tools/", tools.index, name="tools"),
    path("settings/knowledge/", knowledge.settings, name="knowledge"),
    path("settings/knowledge/status/", knowledge.status, name="knowledge_status"),
    path("settings/knowledge/stop/", knowledge.stop_build, name="knowledge_stop"),
    path("manifest.webmanifest", tools.manifest, name="manifest"),
    path("people/<int:pk>/block/", privacy.block, name="block"),
    path("people/<int:pk>/unblock/", privacy.unblock, name="unblock"),
]
