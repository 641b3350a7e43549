"""Reading a lexicon, and looking words up in it."""

import numpy as np
import pytest
from typer.testing import CliRunner

from mien.cli import app
from nlg_server.affect.lexicon import DEFAULT, NEUTRAL, load_lexicon, word_at, words
from nlg_server.errors import SetupError
from tests.support.corpora import RATINGS

HEADER = "Word,V.Mean.Sum,A.Mean.Sum,D.Mean.Sum\n"


@pytest.fixture
def lexicon(tmp_path):
    (tmp_path / "mine.csv").write_bytes(f"\ufeff{RATINGS}\r\n,,,,,\r\n".encode())
    return load_lexicon(tmp_path / "mine.csv")


def test_a_word_is_found_as_it_is_or_by_its_lemma_and_any_other_is_neutral(lexicon):
    found = lexicon.table(["Kite", "kites", "pitied", "null", "true", "zebra", "<end>", ""]).tolist()
    assert found == [[7, 5, 6], [7, 5, 6], [3, 4, 3], [4, 2, 4], [7, 3, 7], *[list(NEUTRAL)] * 3]


def test_the_centred_lexicon_is_measured_from_the_mean(lexicon):
    np.testing.assert_allclose(lexicon.centred.table(["kite", "zebra"]), [[1.2, 1, 0.2], [0, 0, 0]], atol=1e-6)


def test_a_contraction_is_one_word():
    assert words("I won’t—can't, 2 naïve_cats!") == ["i", "won’t", "can't", "naïve", "cats"]
    assert [word_at("So sad!", index) for index in (1, 2, 3, 6)] == ["So", "", "sad", ""]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "needs the columns Word, V.Mean.Sum"),
        (HEADER.encode(), "has no words"),
        (f"{HEADER}a,1,2,3\nb,1,2\n".encode(), "line 3: .* from 1 to 9"),
        (f"{HEADER}a,0.5,2,3\n".encode(), "line 2"),
        (f"{HEADER}a,nan,2,3\n".encode(), "line 2"),
        (b"PK\x03\x04\xff", "Can't read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "mine.csv").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        load_lexicon(tmp_path / "mine.csv")


def test_the_default_is_small_and_orders_plain_cases():
    lexicon = load_lexicon()
    assert DEFAULT.stat().st_size < 10**6
    for axis, more, less in [(0, "wonderful", "terrible"), (1, "furious", "lonely"), (2, "confident", "afraid")]:
        assert lexicon.vad(more)[axis] > lexicon.vad(less)[axis] + 2
    assert "the" not in lexicon


@pytest.mark.parametrize("how", ["option", "variable"])
def test_the_server_reads_the_lexicon_that_it_is_given(tmp_path, how):
    path = str(tmp_path / "gone.csv")
    options, variables = (["--lexicon", path], {}) if how == "option" else ([], {"MIEN_LEXICON": path})
    environment = {"MIEN_HOME": str(tmp_path), **variables}
    with pytest.raises(SetupError, match=r"Can't read the lexicon .*gone\.csv"):
        CliRunner().invoke(app, ["serve", "--port=0", *options], env=environment, catch_exceptions=False)
