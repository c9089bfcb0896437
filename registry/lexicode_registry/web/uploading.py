"""A word list, uploaded as one proposal. It is previewed first, and what is sent is what was previewed."""

import base64
import zlib
from contextlib import suppress

from fastapi import APIRouter, Response

from lexicode.errors import InputError
from lexicode_registry.proposals import spreadsheet
from lexicode_registry.proposals.changes import Changes
from lexicode_registry.proposals.validation import validate
from lexicode_registry.service.limits import MAX_BODY_BYTES
from lexicode_registry.web import drafting, lines
from lexicode_registry.web.forms import Asked, Posted, PostedForm
from lexicode_registry.web.visits import Visit, Visiting, see

router = APIRouter()

UPLOAD_PAGE = "/propose/table"

# Room for the form's other fields.
_MAX_FILE_BYTES = MAX_BODY_BYTES - (32 << 10)
_PREVIEWED_LINES = 20
_ENCODINGS = {
    "utf-16": "Unicode text (UTF-16)",
    "cp1252": "Windows, Western European",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "cp1255": "Windows, Hebrew",
    "cp1256": "Windows, Arabic",
    "cp1257": "Windows, Baltic",
    "cp1258": "Windows, Vietnamese",
    "cp874": "Windows, Thai",
    "cp932": "Windows, Japanese",
    "cp949": "Windows, Korean",
    "gb18030": "Windows, Simplified Chinese",
    "cp950": "Windows, Traditional Chinese",
    "mac-roman": "Macintosh, Western European",
}


@router.get(UPLOAD_PAGE)
def upload_form(visit: Visiting, asked: Asked) -> Response:
    if not visit.account:
        return visit.to_sign_in()
    with (form := PostedForm()).checking("file"):
        if asked["refused"]:
            raise InputError("that file is larger than 2 MB; send it in parts")
    return _page(visit, form)


@router.post(UPLOAD_PAGE)
def upload(visit: Visiting, form: Posted) -> Response:
    shown: dict[str, object] = {}
    with form.checking(lambda finding: drafting.heading_field(finding) or "file"):
        account, content = visit.writer(form, "contributor"), _content(form)
        with visit.service.snapshot() as snapshot:
            shown["sheet"] = sheet = spreadsheet.read(
                snapshot, form["name"], content, form["language"], form["encoding"]
            )
            if not sheet.changes:
                raise InputError("this list has nothing new that can be used; choose another")
            changes = Changes.model_validate({"changes": sheet.changes}).changes
            first = changes[:_PREVIEWED_LINES]
            shown["preview"] = lines.of_plan(validate(snapshot, first), first)
        previewed, form.typed["previewed"] = form["previewed"], PostedForm().request_key(sheet.changes)
        if form["action"] == "send" and previewed == form["previewed"]:
            titled = PostedForm(form.typed | {"title": form["title"].strip() or f"Words from {form['name']}"})
            with visit.service.transaction() as connection:
                key = form.request_key(sorted(titled.typed.items()))
                return see(f"/proposals/{drafting.file(connection, account, titled, changes, key)}")
    return _page(visit, form, **shown)


def _content(form: PostedForm) -> bytes:
    """A browser cannot be given a file back, so the form keeps it as text, to be read again with other choices."""
    if form.upload and form.upload.filename:
        content = form.upload.file.read()
        kept = base64.urlsafe_b64encode(zlib.compress(content)).decode()
        form.typed |= {"kept": kept if len(kept) <= _MAX_FILE_BYTES else "", "name": form.upload.filename[:100]}
        return content
    with suppress(ValueError, zlib.error):
        if content := zlib.decompressobj().decompress(base64.urlsafe_b64decode(form["kept"]), MAX_BODY_BYTES):
            return content
    raise InputError("no file was sent; choose a CSV, TSV or .xlsx file")


def _page(visit: Visit, form: PostedForm, **shown: object) -> Response:
    return visit.render("upload.html", form, limit=_MAX_FILE_BYTES, encodings=_ENCODINGS, **shown)
