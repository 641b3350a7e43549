import io
import json
import os
import tarfile

import pytest

from nlg_server.errors import SetupError
from nlg_server.rasa.files import BUNDLED_ASSISTANT
from nlg_server.rasa.responses import read_responses


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def archive(path, text):
    data = json.dumps({"domain": {"responses": {"utter_a": [{"text": text}]}}}).encode()
    with tarfile.open(path, "w:gz") as file:
        member = tarfile.TarInfo("metadata.json")
        member.size = len(data)
        file.addfile(member, io.BytesIO(data))
    return path


def test_a_project_is_merged_as_rasa_merges_it(tmp_path):
    write(tmp_path / "domain.yml", "responses: {utter_a: [text: domain], utter_b: [text: domain]}")
    write(tmp_path / "old-domain.yml", "responses: {utter_a: [text: stale]}")
    write(tmp_path / "data" / "faq.yaml", "responses: {utter_b: [text: data]}")
    write(tmp_path / "chart" / "template.yml", "{{ not: [yaml")
    write(tmp_path / "env" / "pyvenv.cfg", "")
    write(tmp_path / "env" / "domain.yml", "responses: {utter_c: [text: installed]}")
    assert read_responses(tmp_path) == {"utter_a": [{"text": "domain"}], "utter_b": [{"text": "data"}]}


def test_a_folder_of_models_gives_the_newest(tmp_path):
    archive(tmp_path / "a.tar.gz", "new")
    os.utime(archive(tmp_path / "b.tar.gz", "old"), (1, 1))
    assert read_responses(tmp_path) == {"utter_a": [{"text": "new"}]}


def test_values_become_what_rasa_accepts(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP", "Corner")
    domain = """responses:
      utter_a:
      - {text: 42, custom: null, recipient_id: x}
      - {text: See, attachment: a.pdf, custom: {day: 2030-01-02, 1: no}}
      - text: At ${SHOP}
      - text: "At ${SHOP}"
    """
    assert read_responses(write(tmp_path / "d.yml", domain))["utter_a"] == [
        {"text": "42"},
        {"text": "See\na.pdf", "custom": {"day": "2030-01-02", "1": "no"}},
        {"text": "At Corner"},
        {"text": "At ${SHOP}"},
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("d.yml", None, "Can't read"),
        ("d.yml", b"", "no Rasa domain"),
        ("d.yml", b"language: en", "no Rasa domain"),
        ("d.yml", b"responses:\n  a: [\n  b: }", "line 3"),
        ("d.yml", b"responses: !!python/object:os.getcwd {}", "invalid YAML"),
        ("d.yml", b"responses: \xff", "UTF-8"),
        ("d.yml", b"responses: [a]", "should map"),
        ("d.yml", b"responses: {utter_a: Hello}", "'utter_a' is invalid"),
        ("d.yml", b"responses: {utter_a: [Hello]}", "'utter_a' is invalid"),
        ("d.yml", b"responses: {utter_a: [{text: a, buttons: [b]}]}", "buttons"),
        ("d.yml", b"responses: {utter_a: [{custom: &a {b: *a}}]}", "'utter_a' is invalid"),
        ("m.tar.gz", b"not an archive", "whole Rasa 3 model"),
    ],
)
def test_a_bad_domain_gets_one_line(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SetupError, match=cause) as error:
        read_responses(tmp_path / name)
    assert "\n" not in str(error.value)
    assert name in str(error.value)


def test_the_bundled_names_are_no_other_assistants():
    assert all("_mien_" in name for name in read_responses(BUNDLED_ASSISTANT))
