"""A form as it stands in a browser's tab, to be sent later."""

from selectolax.lexbor import LexborHTMLParser


class Tab:
    """The form on a page that has a field of this name, or a button that begins with this label."""

    def __init__(self, client, url, having):
        self._client, self._url, self._having = client, url, having
        self._show(client.get(url, follow=True))

    def send(self, **typed):
        """Send the form with these fields changed. None unticks a box. The answer is followed."""
        fields = {name: value for name, value in (self.fields | typed).items() if value is not None}
        for name, value in fields.items():
            if isinstance(value, str):
                fields[name] = value.replace("\r\n", "\n").replace("\n", "\r\n")
        page = self._client.post(self._action or self._url, fields, follow=True, HTTP_REFERER=self._url)
        self._show(page)
        return page

    def _show(self, page):
        html = LexborHTMLParser(page.text)
        self.text = " ".join(html.body.text().split())
        self._url = page.wsgi_request.get_full_path()
        if form := next(filter(self._is_wanted, html.css("form")), None):
            self._action, self.fields = form.attributes.get("action"), {}
            for field in form.css("input[name], textarea[name], select[name]"):
                self._read(field)
            if (button := form.css_first("button")) and "name" in button.attributes:
                self._read(button)

    def _is_wanted(self, form):
        labels = (button.text().strip() for button in form.css("button"))
        return form.css_first(f'[name="{self._having}"]') or any(x.startswith(self._having) for x in labels)

    def _read(self, field):
        attributes = field.attributes
        name, kind, value = attributes["name"], attributes.get("type"), attributes.get("value") or ""
        if field.tag == "textarea":
            self.fields[name] = field.text()
        elif field.tag == "select":
            option = field.css_first("option[selected]") or field.css_first("option")
            self.fields[name] = option.attributes["value"] or ""
        elif kind == "checkbox":
            if "checked" in attributes:
                self.fields.setdefault(name, []).append(value or "on")
        elif kind not in ("submit", "file") and (kind != "radio" or "checked" in attributes):
            self.fields[name] = value
