"""`mien train seq2seq`, `mien train papers` and their tables, on a few lines of data."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from mien.cli import app
from mien.errors import EXPECTED_ERRORS
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import Turn
from nlg_server.seq2seq.generator import Seq2SeqGenerator
from nlg_server.seq2seq.model import WEIGHTS, Model
from nlg_server.seq2seq.network import Network
from personas.emotion import Emotion
from personas.persona import Persona
from tests.support.corpora import VECTORS, small_corpora
from tests.support.seq2seq import WORDS, tiny_seq2seq
from training.data.corpora import Corpora
from training.errors import DataError
from training.evaluation.seq2seq import overlap
from training.fitting import loop
from training.seq2seq import examples, losses, recipes
from training.seq2seq.glove import read_glove
from training.seq2seq.labelling import Label
from training.seq2seq.runs import ASGHAR, FIRDAUS, Experiment
from training.seq2seq.train import Files, train_seq2seq

PAGE = Path(__file__).parents[3] / "docs" / "papers.md"
SAYS = {
    (fact, emotion): f"{opening} {thing}."
    for fact, thing in {"I fly a kite.": "kite", "I mend a gate.": "gate"}.items()
    for emotion, opening in {"sad": "Alas, my poor", "proud": "Behold my fine"}.items()
}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    cpu = recipes.PRESETS["cpu"]
    shape = cpu.shape.model_copy(update={"embedding": 16, "encoder": 8, "hidden": 16, "dropout": 0.05})
    monkeypatch.setitem(recipes.PRESETS, "cpu", replace(cpu, shape=shape, learning_rate=0.03))


@pytest.fixture
def mine(tmp_path):
    lines = [
        {
            "persona": {"name": "Sam", "facts": [fact]},
            "turns": [{"role": "user", "text": "news?"}, {"role": "bot", "text": text, "emotion": emotion}],
        }
        for (fact, emotion), text in SAYS.items()
    ]
    (tmp_path / "mine.jsonl").write_text("\r\n".join(map(json.dumps, lines)), encoding="utf-8-sig")
    return tmp_path / "mine.jsonl"


def mien(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--device", "cpu"], catch_exceptions=False)


def train(dialogues, out, *options):
    return mien("train", "seq2seq", "--dialogues", dialogues, "--out", out, *options)


@pytest.mark.parametrize("system", ["attn+paa+ed", "attn+paa+ee"])
def test_own_dialogues_teach_it_to_follow_persona_and_emotion(mine, tmp_path, system):
    train(mine, tmp_path / "out", "--epochs", 250, "--system", system)
    generator = Seq2SeqGenerator(tmp_path / "out")
    for (fact, emotion), text in SAYS.items():
        history = [Turn(role="user", text="news?")]
        prompt = Prompt(Persona(name="Sam"), [fact], [], history, Emotion(emotion), decoder="beam")
        assert generator.candidates(prompt, 3, np.random.default_rng(0))[0].text == text


def test_a_run_that_was_cut_short_ends_with_the_same_weights(mine, tmp_path, monkeypatch):
    train(mine, tmp_path / "whole", "--epochs", 6)
    calls, real = [], losses.cross_entropy

    def dying(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(losses, "cross_entropy", dying)
    assert train(mine, tmp_path / "cut", "--epochs", 6).exit_code
    assert "Resuming at step 3" in train(mine, tmp_path / "cut", "--epochs", 6).output
    assert (tmp_path / "cut" / WEIGHTS).read_bytes() == (tmp_path / "whole" / WEIGHTS).read_bytes()


def test_going_on_from_a_model_keeps_its_weights_and_adds_the_new_words(mine, tmp_path):
    earlier = tiny_seq2seq()
    earlier.save(tmp_path / "earlier")
    train(mine, tmp_path / "out", "--start", tmp_path / "earlier", "--epochs", 1)
    later = Model.load(tmp_path / "out")
    assert later.vocabulary.words[: len(WORDS)] == WORDS and "kite" in later.vocabulary.words
    for rows in (slice(len(WORDS)), slice(-len(Emotion), None)):
        before, after = (each.network.embedding.weight[rows] for each in (earlier, later))
        torch.testing.assert_close(before, after, atol=0.02, rtol=0)


def test_a_sample_limits_the_dialogues_but_not_the_words(mine, tmp_path):
    train(mine, tmp_path / "out", "--epochs", 1, "--sample", 3, "--loss", "contrastive")
    model = Model.load(tmp_path / "out")
    assert (model.description.settings["replies"], model.description.settings["smoothing"]) == (3, 0.1)
    train(mine, tmp_path / "out", "--epochs", 1, "--sample", 1)
    assert {"kite", "gate", "alas", "behold"} <= {*Model.load(tmp_path / "out").vocabulary.words}


@pytest.mark.parametrize(("loss", "unsure"), [("xent", Emotion.SAD), ("contrastive", Emotion.NEUTRAL)])
def test_only_the_contrastive_loss_takes_an_unsure_label_for_neutral(tmp_path, monkeypatch, loss, unsure):
    labels, seen, real = (
        [Label(Emotion.SAD, confidence=0.1), Label(Emotion.PROUD, confidence=0.9)],
        [],
        losses.log_probabilities,
    )
    monkeypatch.setattr(losses, "log_probabilities", lambda network, batch: seen.extend(batch) or real(network, batch))
    data = {"mine": [[examples.Example((), ("hi",), label=label) for label in labels]]}
    train_seq2seq(data, Experiment("ed", loss=loss).recipe("cpu", 1, seed=0), Files(), tmp_path, "cpu")
    assert [prompt.emotion for prompt, _ in seen] == [unsure, Emotion.PROUD]


def test_glove_and_the_lexicon_fill_the_embeddings(mine, tmp_path):
    (tmp_path / "glove.txt").write_text("3 3\n\x85 1 2 3\n" + VECTORS, encoding="utf-8-sig", newline="\r\n")
    files = ["--glove", tmp_path / "glove.txt", "--lexicon", Corpora(small_corpora(tmp_path)).warriner]
    train(mine, tmp_path / "out", "--epochs", 1, "--system", "lstm+vad", "--loss", "ac", *files)
    model = Model.load(tmp_path / "out")
    kite, gate = model.vocabulary.encode(["kite", "gate"])
    assert model.network.embedding.weight[kite].tolist() == pytest.approx([0.5, -0.5, 0.25], abs=0.04)
    assert model.network.affect[[kite, gate]].tolist() == [[0.5, 1, 0.25], [0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "cause"), [("a 1 2\nb 1\n", "line 2"), ("a 1 x\n", "line 1"), ("a nan\n", "line 1"), ("", "none of")]
)
def test_a_bad_vector_is_named(tmp_path, text, cause):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(DataError, match=cause):
        read_glove(tmp_path / "glove.txt", {"a", "b"})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--system", "attn+ee+ed"], "Unknown system"),
        (["--system", "big"], "Unknown system"),
        (["--start", "nowhere"], "No seq2seq model"),
        (["--start", "default"], "is no seq2seq model"),
        (["--start", "seq2seq", "--system", "plain"], "--start keeps"),
    ],
)
def test_bad_options_get_one_line(mine, tmp_path, options, cause):
    with pytest.raises(EXPECTED_ERRORS, match=cause):
        train(mine, tmp_path / "out", *options)


@pytest.mark.parametrize("turn", [{"role": "user", "text": "hi"}, {"role": "bot", "text": "🐐", "emotion": "sad"}])
def test_dialogues_with_no_words_to_learn_are_refused(mine, tmp_path, turn):
    mine.write_text(json.dumps({"persona": {"name": "Sam"}, "turns": [turn]}))
    with pytest.raises(DataError, match="no reply"):
        train(mine, tmp_path / "out")


def test_the_paper_preset_has_the_papers_sizes():
    recipe = recipes.recipe_for("attn+paa+ed", "paper")
    with torch.device("meta"):
        network = Network(recipe.shape, recipe.words)
    assert network.utterance_encoder.forwards.from_input.weight.shape == (3 * 600, 300)
    assert network.decoder.from_state.weight.shape == (3 * 512, 512)
    assert (network.dropout.p, recipe.batch, recipe.epochs, recipe.smoothing) == (0.45, 32, 15, 0.1)


def test_each_speaker_gets_their_own_persona_and_the_last_three_turns(tmp_path):
    class Numbering:
        def cached(self, texts):
            return [Label(Emotion.SAD if "hats" in text else Emotion.PROUD) for text in texts]

    corpora = Corpora(small_corpora(tmp_path))
    newts, hats, own = examples.personachat(corpora, "train", Numbering())[0]
    assert (hats.persona, hats.label.emotion) == ((("i", "sell", "hats", "."),), "sad")
    assert own.persona == newts.persona == (("i", "breed", "newts", "."), ("i", "am", "tall", "."))
    assert own.history == (("hello", "there"), newts.reply, hats.reply)
    assert examples.personachat(corpora, "valid", Numbering())[0] == [newts, own]


def test_the_word_measures_match_cases_worked_by_hand():
    reply, reference = tuple("abcde"), tuple("axcey") + tuple("zzz")
    assert overlap.rouge_l(reply, reference) == pytest.approx(2 * 3 / 13)
    assert overlap.bleu([tuple("abcdx")], [tuple("abcde")]) == pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert [overlap.distinct([tuple("aba"), tuple("ab")], size) for size in (1, 2)] == [2 / 5, 2 / 5]
    assert [overlap.stutters(tuple(each)) for each in ("abab", "abb", "abcabc")] == [False, True, True]


@pytest.mark.shipped
def test_two_commands_remake_every_table_of_the_page(tmp_path, monkeypatch):
    data, out, page = small_corpora(tmp_path), tmp_path / "models", tmp_path / "papers.md"
    pairs = data / "cornell" / "pairs.jsonl"
    pairs.write_text((pairs.read_text(encoding="utf-8").strip() + "\n") * 4, encoding="utf-8")
    monkeypatch.setattr("training.seq2seq.labelling.cache_folder", lambda: tmp_path)
    # The real judge needs all 32 emotions' situations, and another download.
    monkeypatch.setattr(
        "training.evaluation.seq2seq.bench.EmotionJudge", lambda _: lambda texts: [Emotion.SAD] * len(texts)
    )
    mien("train", "papers", "--data", data, "--out", out, "--epochs", 2)
    assert {each.name for each in out.iterdir()} == {*FIRDAUS, *ASGHAR}
    shutil.rmtree(out / "attn")
    assert mien("train", "papers", "--data", data, "--out", out, "--epochs", 2).output.count("step 2/2") == 1

    ours = "table-[345]|labels|stricter|cures|guided|affective-[a-z]+"
    page.write_text(
        re.sub(rf"(?s)(<!-- (?:{ours}) -->\n).*?(?=<!-- end)", r"\1EMPTY\n", PAGE.read_text("utf-8")), "utf-8"
    )
    assert page.read_text("utf-8").count("EMPTY") == 9
    mien("eval", "--suite", "firdaus", "--suite", "asghar", "--papers", out, "--data", data, "--write", page)
    assert not re.search(r"EMPTY|\bnan\b", page.read_text("utf-8"))
    assert len([*tmp_path.glob("images/*.svg")]) == 2
