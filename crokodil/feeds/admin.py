from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timeuntil
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from crokodil.core.admin import UnlistedAdmin
from crokodil.core.wording import retold
from crokodil.feeds import subscriptions
from crokodil.feeds.forms import SubscriptionForm, UnsubscribeForm
from crokodil.feeds.models import Addition, Entry, Subscription

_STATE = ["found_kind", "source", "entry_count", "succeeded_at", "trouble", "next_check"]


@admin.register(Subscription)
class SubscriptionAdmin(admin.ModelAdmin):
    form = SubscriptionForm
    list_display = ["__str__", "found_kind", "entry_count", "succeeded_at", "trouble", "next_check"]
    search_fields = ["name", "address"]
    readonly_fields = _STATE
    actions = ["check_now", "unsubscribe"]
    change_list_template = "admin/feeds/subscriptions.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Subscription]:
        everything: QuerySet[Subscription] = super().get_queryset(request)
        return everything.annotate(count=Count("entries")).order_by("-pk")

    def get_fieldsets(self, request: HttpRequest, obj: Subscription | None = None) -> Any:
        options = ["hours", "max_entries", "prefix", "oai_set", "tags_creators", "is_paused"]
        fieldsets = [(None, {"fields": ["address", "name", "tags"]}), (_("Options"), {"fields": options})]
        return [*fieldsets, (_("State"), {"fields": _STATE})] if obj else fieldsets

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {name: each for name, each in super().get_actions(request).items() if name in self.actions}

    def save_model(self, request: HttpRequest, obj: Subscription, form: Any, change: bool) -> None:
        changed = {*form.changed_data, *(["oai_set"] if "address" in form.changed_data else [])}
        subscriptions.save_subscription(obj, changed)

    @admin.display(description=gettext_lazy("kind"), ordering="kind")
    def found_kind(self, subscription: Subscription) -> str:
        return subscription.get_kind_display() or _("Not known yet")

    @admin.display(description=gettext_lazy("entries"), ordering="count")
    def entry_count(self, subscription: Any) -> str:
        url = f"{reverse('admin:feeds_entry_changelist')}?subscription__id__exact={subscription.pk}"
        is_full = subscription.count >= subscription.max_entries
        text = _("%d, the limit") % subscription.count if is_full else subscription.count
        return format_html('<a href="{}">{}</a>', url, text)

    @admin.display(description=gettext_lazy("last error"), ordering="error")
    def trouble(self, subscription: Subscription) -> str:
        return retold(subscription.error or subscription.remark) or self.get_empty_value_display()

    @admin.display(description=gettext_lazy("next check"), ordering="next_at")
    def next_check(self, subscription: Subscription) -> str:
        if subscription.is_paused:
            return _("Paused")
        if settings.OFFLINE:
            return _("When the site is online")
        if subscription.due_at:
            return _("Under way")
        if (subscription.next_at - timezone.now()).total_seconds() < 60:
            return _("Within a minute")
        return _("In %s") % timeuntil(subscription.next_at, depth=1)

    @admin.action(description=gettext_lazy("Check now"), permissions=["change"])
    def check_now(self, request: HttpRequest, queryset: QuerySet[Subscription]) -> None:
        if settings.OFFLINE:
            messages.error(request, _("The site is set to be offline, so it fetches nothing."))
            return
        if count := subscriptions.check_now(queryset):
            text = ngettext("%d subscription is being checked.", "%d subscriptions are being checked.", count)
            messages.success(request, text % count)
        if queryset.filter(is_paused=True).exists():
            messages.warning(request, _("Paused subscriptions are not checked."))

    @admin.action(description=gettext_lazy("Unsubscribe"), permissions=["delete"])
    def unsubscribe(self, request: HttpRequest, queryset: QuerySet[Subscription]) -> HttpResponse:
        form = UnsubscribeForm(request.POST if "confirmed" in request.POST else None)
        if not form.is_valid():
            context = {"title": _("Unsubscribe"), "form": form, "subscriptions": queryset, "opts": self.opts}
            return render(
                request, "admin/feeds/unsubscribe.html", self.admin_site.each_context(request) | context
            )
        self.log_deletions(request, queryset)
        remove_links = form.cleaned_data["links"] == "remove"
        count = sum(subscriptions.unsubscribe(each, remove_links=remove_links) for each in queryset)
        text = ngettext("Unsubscribed. %d link was removed.", "Unsubscribed. %d links were removed.", count)
        messages.success(request, text % count if remove_links else _("Unsubscribed. The links were kept."))
        return redirect("admin:feeds_subscription_changelist")

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        if not self.has_delete_permission(request):
            raise PermissionDenied
        if not (subscription := self.get_object(request, object_id)):
            raise Http404
        return self.unsubscribe(request, self.get_queryset(request).filter(pk=subscription.pk))


@admin.register(Entry)
class EntryAdmin(UnlistedAdmin):
    list_display = ["resource", "subscription", "taken_at"]
    list_filter = ["subscription"]


@admin.register(Addition)
class AdditionAdmin(UnlistedAdmin):
    list_display = ["resource", "is_withdrawn"]
