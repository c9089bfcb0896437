"""What the controls on a unit's page send. Each press is one edit in its sender's draft."""

from collections.abc import Sequence
from urllib.parse import quote

from fastapi import APIRouter, Response

from lexicode_registry.browse import units
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import UnitDetail
from lexicode_registry.proposals import drafts, edits
from lexicode_registry.proposals.drafts import Edit
from lexicode_registry.proposals.scope import Scope
from lexicode_registry.support.refusals import Finding, RefusalError
from lexicode_registry.web.filing import chosen_cell
from lexicode_registry.web.forms import Posted, PostedForm
from lexicode_registry.web.unit_page import CATEGORIES, DETAILS, can_be_form_of, spelling_fields, unit_page
from lexicode_registry.web.visits import Visiting, see

router = APIRouter()


@router.post("/units/{unit_id}")
def edit(visit: Visiting, form: Posted, unit_id: str) -> Response:
    with form.checking(lambda finding: _field(form, finding)):
        owner = visit.drafter(form)
        with visit.service.transaction() as connection:
            snapshot = Snapshot(connection)
            drafts.wait_for_turn(connection, owner)
            unit = units.describe(snapshot, units.find_unit(snapshot, unit_id))
            drafts.put(connection, owner, _edit(snapshot, unit, form, drafts.edits(connection, owner)))
        kept = {name: visit.query.get(name) for name in ("task", "pos", "sense")}
        anchor = f"cell.{form['cell']}" if form["action"] == "cell" else "saved"
        return see(f"{visit.link(visit.path, **kept)}#{quote(anchor)}")
    form.typed = visit.query | form.typed
    return unit_page(visit, form, unit_id)


def _edit(snapshot: Snapshot, unit: UnitDetail, form: PostedForm, draft: Sequence[Edit]) -> Edit:
    action, *codes = form["action"].split(" ")
    match action, [units.find_unit(snapshot, code) for code in codes[:3]]:
        case "cell", []:
            return edits.cell(unit, form["cell"], [form[name] for name in spelling_fields(form)])
        case "form", []:
            if not form["spelling.0"].strip():
                raise RefusalError(422, "empty", "this is needed; fill it in")
            cell = Scope(snapshot).inventory.inflection(";".join(form[category] for category in CATEGORIES))
            return edits.cell(unit, cell, [*edits.spellings(unit, cell, draft), form["spelling.0"]])
        case "gloss" | "usage" | "citation", []:
            return edits.note(unit, action, form["text"])
        case "zipf", []:
            return edits.frequency(unit, form["text"])
        case "paradigm", []:
            return edits.paradigm(unit, form["text"])
        case "merge", [other]:
            into = other.model_dump(include={"kind", "language", "text", "homograph"})
            return (
                edits.merge(unit, into, chosen_cell(form))
                if can_be_form_of(unit, other)
                else edits.merge(unit, other.code)
            )
        case "join" | "leave", [concept, member]:
            return edits.membership(unit, concept, member, belongs=action == "join")
        case "part" | "no-part", [part]:
            return edits.component(unit, part, belongs=action == "part")
        case "translate", [other]:
            return edits.new_sense(unit, other)
    return edits.verdict(unit, action)


def _field(form: PostedForm, finding: Finding) -> str:
    if finding.pointer == "/cell":
        return "cell"
    return "text" if form["action"] in DETAILS else form.quoting(finding, spelling_fields(form))
