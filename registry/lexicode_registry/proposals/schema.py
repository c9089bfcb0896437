"""Changes that add a language, a paradigm or a modifier value."""

import re

import icu

from lexicode.formats.records import Feature
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import describe, own_tag, tag_of
from lexicode_registry.browse.snapshot import holds
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.scripts import doubles
from lexicode_registry.catalogue.spelling import composed, exact, prose
from lexicode_registry.proposals import changes
from lexicode_registry.proposals.plan import WritePlan

_FEATURE = re.compile("[A-Z][A-Z0-9]{0,15}")


def add_language(plan: WritePlan, change: changes.AddLanguage) -> None:
    with plan.at("tag"):
        known = describe(tag_of(change.tag))
        if (tag := own_tag(change.tag, plan.scope.languages)) in plan.scope.languages:
            raise Problem("duplicate-language", f"this registry has {tag} ({known.name}); leave the change out")
        for _, other in doubles([tag], plan.scope.languages):
            plan.warn(
                "suspect", f"words of {tag} have been filed under {other}, and stay there; check that they differ"
            )
    with plan.at("scripts"):
        for script in change.scripts or ():
            if icu.Char.getPropertyValueEnum(icu.UProperty.SCRIPT, script) < 0:
                raise Problem("bad-value", f"{script} is not a script; use its ISO 15924 code, such as Latn")
    language = known._replace(
        name=prose(change.name or known.name),
        scripts=" ".join(sorted(set(change.scripts or known.scripts.split()))),
        direction=change.direction or known.direction,
    )
    plan.scope.languages[language.tag] = language
    plan.state(language)


def add_paradigm(plan: WritePlan, change: changes.AddParadigm) -> None:
    with plan.at("language"):
        tag = plan.scope.language(change.language).tag
    with plan.at("name"):
        if held := plan.scope.rules(tag, change.name):
            raise Problem("duplicate-paradigm", f"{tag} has a paradigm {quoted(change.name)}; choose another name")
    for place, rule in enumerate(change.rules):
        with plan.checking("rules", place):
            endings = composed(exact(rule.strip)), composed(exact(rule.append))
            held.append(facts.Rule(tag, prose(change.name), plan.scope.inventory.inflection(rule.features), *endings))
            plan.scope.values(tag).add(("inflection", held[-1].inflection))
            plan.state(held[-1])


def add_value(plan: WritePlan, change: changes.AddValue) -> None:
    with plan.at("language"):
        tag = plan.scope.language(change.language).tag
    with plan.at("value"):
        if change.dimension == "feature":
            _add_feature(plan, change.value.strip().upper())
            return
        value = prose(change.value)
        if change.dimension == "inflection":
            value = plan.scope.inventory.inflection(value)
        elif not _is_applied(plan, change.dimension, value):
            message = f"no language has the {quoted(change.dimension)} {quoted(value)}, so no encoder could apply it"
            raise Problem("bad-value", f"{message}; add an inflection or a feature")
        if (change.dimension, value) in plan.scope.values(tag):
            raise Problem("duplicate-value", f"the schema of {tag} has {quoted(value)}; leave the change out")
    plan.scope.values(tag).add((change.dimension, value))
    plan.state(facts.StatedValue(tag, change.dimension, value))


def _is_applied(plan: WritePlan, dimension: str, value: str) -> bool:
    query = f"SELECT 1 FROM modifier_values v WHERE (dimension, value) = (%(name)s, %(value)s) AND {holds('v')} LIMIT 1"
    return bool(plan.scope.snapshot.rows(query, name=dimension, value=value))


def _add_feature(plan: WritePlan, tag: str) -> None:
    known = plan.scope.inventory.features
    if not _FEATURE.fullmatch(tag):
        raise Problem("bad-value", f"{quoted(tag)} cannot be a feature; use up to 16 capitals and digits")
    if tag in known:
        raise Problem("duplicate-value", f"the feature {tag} exists; leave the change out")
    feature = Feature(tag, "contributed", max(feature.position for feature in known.values()) + 1, "")
    plan.scope.inventory.declare(feature)
    plan.state(feature)
