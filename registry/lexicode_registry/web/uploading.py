"""A word list, uploaded as one proposal."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Json, TypeAdapter

from lexicode.errors import InputError
from lexicode_registry.proposals import spreadsheet
from lexicode_registry.proposals.changes import Changes
from lexicode_registry.service.limits import MAX_BODY_BYTES
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web import sending
from lexicode_registry.web.forms import Form, Posted
from lexicode_registry.web.visits import Visit, Visiting, see

router = APIRouter()

# Room for the form's other fields.
_MAX_FILE_BYTES = MAX_BODY_BYTES - (32 << 10)
_KEPT: TypeAdapter[list[Any]] = TypeAdapter(Json[list[Any]])


@router.get("/propose/table")
def upload_form(visit: Visiting) -> Response:
    return _page(visit, Form(), None) if visit.account else visit.to_sign_in()


@router.post("/propose/table")
def upload(visit: Visiting, form: Posted) -> Response:
    """A browser cannot be given a file back, so a refused form keeps what was usable in it as `usable`."""
    sheet = None
    with form.checking(lambda finding: sending.heading_field(finding) or "file"):
        account = visit.writer(form, "contributor")
        if form.upload and form.upload.filename:
            with visit.service.snapshot() as snapshot:
                sheet = spreadsheet.read(snapshot, form.upload.filename, form.upload.file.read(), form["language"])
            form.typed |= {"usable": _KEPT.dump_json(sheet.changes).decode(), "name": form.upload.filename[:100]}
            if not sheet.changes:
                raise InputError("this list has nothing new that can be used; choose another")
            if (sheet.refused or sheet.remarks) and not form["skip"]:
                raise RefusalError(422, "bad-table", "not all of this list can be used; correct it, or send the rest")
        elif not form["usable"]:
            raise InputError("no file was sent; choose a CSV, TSV or .xlsx file")
        changes = Changes.model_validate({"changes": _KEPT.validate_python(form["usable"])}).changes
        titled = Form(form.typed | {"title": form["title"].strip() or f"Words from {form['name']}"})
        with visit.service.transaction() as connection:
            key = form.request_key(form["usable"], sorted(titled.typed.items()))
            return see(f"/proposals/{sending.file(connection, account, titled, changes, key)}")
    return _page(visit, form, sheet)


def _page(visit: Visit, form: Form, sheet: spreadsheet.Sheet | None) -> Response:
    return visit.render("upload.html", form, sheet=sheet, limit=_MAX_FILE_BYTES)
