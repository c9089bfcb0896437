"""The HTTP client, the commands built on it, and `serve` as a process."""

import json
import re
import signal
import socket

import httpx
import openpyxl
import pytest
from click.testing import CliRunner

import lexicode
from lexicode.cli import lexicode as lexicode_command
from lexicode.errors import FormatError, InputError, RegistryError
from lexicode.formats import ids
from lexicode.registry_client import RefusedError, RegistryClient
from tests.registry.service.samples import FROBNICATE, SQUIRREL, word
from tests.registry.store import commands

WORD_LIST = [
    ["Word", "Part of speech", "Plural", "Gloss", "Zipf"],
    ["blorp", "noun", "blorps", "a noise", "3.5"],
    ["house", "noun", "houses", "", ""],
    ["dog", "noun", "dogs", "", ""],
]


def run(site, who, *arguments):
    environment = {"LEXICODE_REGISTRY": site.url, "LEXICODE_TOKEN": site.tokens.get(who)}
    return (
        CliRunner().invoke(lexicode_command, list(map(str, arguments)), env=environment, catch_exceptions=False).stdout
    )


@pytest.mark.parametrize("root", [True, False], ids=["root", "mirror"])
def test_a_word_goes_from_a_proposal_to_one_offline_token(new_site, root, tmp_path, monkeypatch):
    site, indefinite = new_site(root=root), "ලේනෙක්"
    monkeypatch.chdir(tmp_path)
    run(site, None, "pin", "--registry", site.url)
    assert len(lexicode.load("lexicode.lock").encode(SQUIRREL)) > 1
    # A mirror's own words get rows whatever their frequency.
    frequency = ["--zipf", 3.5] if root else []
    filed = run(site, "author", "propose", SQUIRREL, "-l", "si", "--form", f"{indefinite}=N;SG;INDF", *frequency)
    assert filed == "Proposal 1 is open.\n"
    assert run(site, None, "review", "list") == f"1\topen\tauthor\tAdd {SQUIRREL}\n"
    (unit,) = json.loads(run(site, "reviewer", "review", "accept", 1, "--json"))["units"]
    assert unit in (ids.STANDARD if root else ids.REGISTRY_PRIVATE)
    assert run(site, None, "search", "lena").startswith(f"{ids.format_id(unit)}\t{SQUIRREL}\tlemma\tsi")
    assert f"forms\t{indefinite}" in run(site, None, "show", unit)
    version = json.loads(run(site, "admin", "review", "release", "--json"))["version"]
    run(site, None, "pin", version, "--registry", site.url)
    monkeypatch.setattr(RegistryClient, "__init__", lambda *_: pytest.fail("a pinned release needs no registry"))
    tokenizer = lexicode.load("lexicode.lock")
    assert tokenizer.encode(f"{SQUIRREL} {indefinite}").unit_ids.tolist() == [unit, unit]


def test_a_word_list_gives_the_same_changes_however_it_was_saved(site, tmp_path):
    book = openpyxl.Workbook()
    for row in WORD_LIST:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    (tmp_path / "clean.csv").write_text("\n".join(map(",".join, WORD_LIST)))
    (tmp_path / "excel.CSV").write_text("\r\n".join(map(";".join, [["My words"], [], *WORD_LIST])), "utf-8-sig")
    expected = [
        word("blorp", kind="lemma", zipf=3.5, gloss="a noise", forms=[{"text": "blorps", "features": "N;PL"}]),
        {"op": "add_form", "unit": ids.format_id(site.id("house")), "text": "houses", "features": "N;PL"},
    ]
    for name in ("book.xlsx", "clean.csv", "excel.CSV"):
        filed = json.loads(
            run(site, "author", "propose", "-f", tmp_path / name, "-l", "en", "--title", "Words", "--json")
        )
        assert (filed["id"], filed["changes"]) == (1, expected)
    run(site, "reviewer", "review", "accept", 1)
    with pytest.raises(InputError, match="nothing that the registry lacks"):
        run(site, "author", "propose", "-f", tmp_path / "clean.csv", "-l", "en")


def test_a_faulty_word_list_names_its_lines_and_files_nothing(site, tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("word,language\nblorp,en\nlena,si\nkoira,fi\n")
    with RegistryClient(site.url, site.tokens["author"]) as client:
        assert [(row["line"], row["code"]) for row in client.read_table(path)["refused"]] == [
            (3, "wrong-script"),
            (4, "unknown-language"),
        ]
        with pytest.raises(InputError, match="--skip-refused"):
            run(site, "author", "propose", "-f", path)
        assert list(client.proposals()) == []
        path.write_text("word,plurl\ncafé,cafés\n", "cp1252")
        sheet = client.read_table(path, language="en", encoding="cp1252")
        assert (sheet["changes"][0]["text"], sheet["remarks"]) == ("café", ["the column 'plurl' is left out"])
        path.write_text("colour,size\nred,3\n")
        with pytest.raises(RefusedError, match=r"^'words\.csv' is no word list"):
            client.read_table(path, language="en")


def test_others_text_cannot_steer_the_terminal(site, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps({"changes": [FROBNICATE]}), "utf-8-sig")
    run(site, "author", "propose", "--file", tmp_path / "p.json")
    run(site, "other", "review", "comment", 1, "\x1b[2Jfine\nby me")
    assert run(site, None, "review", "show", 1).endswith("comment\tother\t\\x1b[2Jfine\\nby me\n")


def test_the_client_follows_pages_and_reports_problems(site):
    with RegistryClient(f"{site.url}/v1/", site.tokens["author"]) as client:
        assert len(list(client.search())) == len(site.get("/units", limit=500)["items"]) > 50
        assert [len(readings) for readings in client.lookup_many(["dogs", "blorp"] * 501)] == [1, 0] * 501
        with pytest.raises(RefusedError) as refused:
            client.propose("Again", [word("bus")])
        assert (refused.value.status, refused.value.problems[0]["code"]) == (422, "duplicate-unit")
        with pytest.raises(RefusedError, match="there is no release '7'"):
            client.release("7")
    with pytest.raises(RegistryError, match="does not answer as a Lexicode registry"):
        RegistryClient(f"{site.url}/static").releases()


def test_an_answer_that_is_lost_does_not_file_twice(site, monkeypatch):
    send = httpx.HTTPTransport.handle_request

    def lose_first_answer(transport, request):
        monkeypatch.setattr(httpx.HTTPTransport, "handle_request", send)
        send(transport, request).read()
        site.send("reviewer", "/proposals/1/reject")
        raise httpx.ReadError("connection reset")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lose_first_answer)
    with RegistryClient(site.url, site.tokens["author"]) as client:
        assert client.propose("Once", [FROBNICATE])["id"] == 1
        assert len(list(client.proposals())) == 1


def test_a_damaged_download_leaves_no_file(site, tmp_path, monkeypatch):
    site.http.get("/v1/releases/1.0.0/archive")
    (packed,) = (tmp_path / "cache" / "server").glob("*.zip")
    whole = packed.read_bytes()
    packed.write_bytes(whole[:-3000] + bytes(9) + whole[-2991:])
    (folder := tmp_path / "downloads").mkdir()
    with RegistryClient(site.url) as client, pytest.raises(FormatError, match="fetch it again"):
        client.download("1.0.0", folder / "release.zip")
    assert list(folder.iterdir()) == []


def test_a_port_in_use_and_an_unreachable_registry_are_one_line_each(registry):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in commands.failure(commands.start("serve", "--port", port, registry=registry))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(RegistryError, match="cannot reach the registry"):
            RegistryClient(f"http://127.0.0.1:{deaf.getsockname()[1]}").releases()


def test_several_workers_share_tokens_and_metrics_and_log_json(new_registry, tiny_database):
    registry = new_registry(template=tiny_database)
    server = commands.start("serve", "--port", 0, "--workers", 2, registry=registry)
    try:
        url = re.fullmatch(r"Serving a mirror at (\S+)\n", server.stdout.readline())[1]
        assert "lexicode-registry token NAME" in server.stdout.readline()
        token = commands.output("token", "ana", "--role", "contributor", registry=registry).strip()
        assert httpx.get(f"{url}/readyz", timeout=120).json() == {"status": "ok", "role": "mirror", "release": "1.0.0"}
        for _ in range(8):
            with RegistryClient(url, token) as client:
                assert client.propose("Add it", [FROBNICATE])["id"] == 1
        counter = 'lexicode_requests_total{method="POST",route="/v1/proposals",status="201"} 8.0'
        while counter not in (metrics := httpx.get(f"{url}/metrics").text):
            assert 'route="/metrics",status="200"} 20.0' not in metrics
    finally:
        server.send_signal(signal.SIGTERM)
        _, log = server.communicate()
    assert server.returncode == 0
    assert [line["account"] for line in map(json.loads, log.splitlines()) if line.get("status") == 201] == ["ana"] * 8
    assert token not in log


def test_a_database_outage_is_a_503_and_heals(site, postgres):
    name = site.registry.url.partition("dbname=")[2].split()[0]
    site.get("/lookup", text="dogs")
    postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    postgres.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
    assert [site.http.get(path).status_code for path in ("/healthz", "/readyz", "/v1/lookup?text=a", "/")] == [
        200,
        503,
        503,
        503,
    ]
    postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert site.texts("/lookup", text="dogs") == ["dog"]
