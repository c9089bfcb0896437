"""Reading pages and sending their forms as a browser without JavaScript does, at a fraction of a real one's cost."""

import re
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

from fastapi.testclient import TestClient
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 640}}
_VOID = {"meta", "link", "img", "input", "br"}


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, {name: value or "" for name, value in attrs})
        if tag in _VOID:
            self.builder.end(tag)

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


def words(element):
    return re.sub(r"\s+", " ", "".join(element.itertext())).strip()


class Page:
    def __init__(self, http, answer):
        self._http, self.status, self.url, self.html = http, answer.status_code, answer.url, answer.text
        parser = _Parser()
        parser.feed(answer.text)
        self.root = parser.builder.close()
        self.text = words(self.root.find("body"))

    def all(self, path):
        return [words(element) for element in self.root.findall(f".//{path}")]

    def changes(self, label="Changes"):
        """Each line's word, old and new."""
        rows = self.root.findall(f".//table[@aria-label='{label}']/tbody/tr[th]")
        return [(words(row.find("th/strong")), *map(words, row.findall("td"))) for row in rows]

    def value(self, name):
        return next(fields[name] for form in self.root.iter("form") if name in (fields := _fields(form)))

    @property
    def faults(self):
        """By field, under "" for the whole form. The first is in view."""
        found = {e.get("id").removeprefix("fault."): words(e) for e in self.root.iter() if "fault." in e.get("id", "")}
        focused = [e.get("id").partition(".")[2] for e in self.root.iter() if "autofocus" in e.attrib and e.get("id")]
        assert not found or (len(focused) == 1 and focused[0] in found)
        return found

    def follow(self, name):
        link = next(link for link in self.root.iter("a") if _is_named(link, name))
        return Page(self._http, self._http.get(self.url.join(link.get("href"))))

    def press(self, name, typed=None, **more):
        """A page can be pressed again, as with a double click or after the Back button."""
        pairs = ((form, button) for form in self.root.iter("form") for button in form.iter("button"))
        joined = self.root.findall(".//button[@form]")
        pairs = [*pairs, *((self.root.find(f".//form[@id='{button.get('form')}']"), button) for button in joined)]
        form, button = next(pair for pair in pairs if _is_named(pair[1], name))
        names = {field.get("name") for field in form.iter()}
        assert names >= (typed or {}).keys()
        fields = (
            _fields(form) | (typed or {}) | ({button.get("name"): button.get("value")} if button.get("name") else {})
        )
        address = self.url.join(button.get("formaction") or form.get("action"))
        if form.get("method") == "post":
            return Page(self._http, self._http.post(address, data=fields, **more))
        return Page(self._http, self._http.get(address, params=fields))


def _is_named(element, name):
    return any(label.startswith(name) for label in (words(element), element.get("aria-label", "")))


def _fields(form):
    fields = {}
    for field in form.iter():
        name, kind = field.get("name"), field.get("type")
        if field.tag == "textarea":
            fields[name] = (field.text or "").removeprefix("\n")
        elif field.tag == "select":
            chosen = next((option for option in field if "selected" in option.attrib), field[0])
            fields[name] = chosen.get("value", chosen.text)
        elif (
            field.tag == "input" and kind != "file" and (kind not in ("checkbox", "radio") or "checked" in field.attrib)
        ):
            fields[name] = field.get("value", "")
    return fields


def visitor(site, who=None):
    """A function that opens pages, with cookies of its own."""
    http = TestClient(site.app)

    def opened(path):
        return Page(http, http.get(path))

    opened.http = http
    if who:
        opened("/sign-in").press("Sign in", {"token": site.tokens[who]})
    return opened


def sign_in(page, token):
    """In a real browser."""
    page.get_by_label("Token").fill(token)
    page.get_by_label("Token").press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
