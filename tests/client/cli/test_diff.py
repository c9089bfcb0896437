import pytest

from tests.newer_release import write_newer_release


@pytest.fixture
def upgraded(command, project, tmp_path):
    command("pin", "--lock", "old.lock")
    command("pin", "--release", write_newer_release(tmp_path / "newer").path)
    (project / "sample.txt").write_text("The red bus went on\n")


def test_rows_added_and_succeeded_and_the_changed_share_are_reported(command, upgraded):
    report = command.json("diff", "old.lock", "--sample", "sample.txt")
    assert {row["label"] for row in report["added"]} == {"kennel", "red bus"}
    assert report["dropped"] == []
    [hound] = report["succeeded"]
    assert (hound["label"], [row["label"] for row in hound["successors"]]) == ("hound", ["dog", "beagle"])
    assert report["sample"] == {"bytes": 20, "changed_bytes": 8, "old_tokens": 5, "new_tokens": 4, "share": 0.4}


def test_the_report_for_people_names_rows_up_to_a_limit(command, upgraded):
    shown = command("diff", "old.lock", "lexicode.lock", "--sample", "sample.txt", "--limit", 1).decode()
    assert "added: 2" in shown and "and 1 more" in shown and "'hound' → " in shown
    assert "40.00% of 20 bytes" in shown


def test_renumbered_rows_are_no_change_to_a_text(command, project):
    command("pin", "--lock", "old.lock", "--languages", "de,en")
    command("pin", "--languages", "en", "--share", "surface")
    (project / "sample.txt").write_text("The Busses went")
    report = command.json("diff", "old.lock", "--sample", "sample.txt")
    assert "Straße" in {row["label"] for row in report["dropped"]}
    assert report["sample"]["share"] == 0


def test_a_missing_lock_or_unreadable_sample_is_one_line(command, project, upgraded):
    assert "gone.lock" in command.refusal("diff", "gone.lock")
    (project / "sample.txt").write_bytes(b"caf\xe9\n")
    assert "--encoding" in command.refusal("diff", "old.lock", "--sample", "sample.txt")
