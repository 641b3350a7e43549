"""Sampling, judging and fitting a ranker, on a tiny generator."""

import re

import numpy as np
import pytest
from typer.testing import CliRunner

from mien.cli import app
from nlg_server.engines import device
from nlg_server.engines.cuda import TorchEngine
from nlg_server.errors import SetupError
from nlg_server.generators.local import LocalGenerator
from nlg_server.ranking.ranker import Head
from nlg_server.weights.source import RANKER, Source
from tests.support.judge import liking
from tests.support.model_server import model_server
from training.data import records
from training.errors import DataError
from training.fitting.lora import Recipe
from training.generator.train import train_generator
from training.ranker.data import Sampled
from training.ranker.states import States
from training.ranker.train import REDRAWN, Judged, chosen_scores, fit_head, judged, save_head

SPREADS = {"measures": 0.1, "state": 0.1}
REPLIES = ("I keep goats.", "Hello there, friend.", "It is a fine day.")


def dialogue(said, reply):
    turns = [{"role": "user", "text": said}, {"role": "bot", "text": reply}]
    return records.Dialogue.model_validate({"persona": {"name": "Sam"}, "turns": turns})


def planted(count):
    """The first feature is quality. The second only tells the moments that are easy, for every try alike."""
    rng, moments = np.random.default_rng(0), []
    for ease in rng.normal(size=count):
        state = rng.normal(size=(6, 10))
        blocks = {"measures": np.full((6, 1), ease), "state": state}
        moments.append(Judged(blocks, 3 + ease + state[:, 0] + rng.normal(0, 0.2, 6)))
    return moments


def test_a_head_learns_what_tells_tries_apart_and_which_best_tries_are_poor(tmp_path):
    moments = planted(200)
    assert chosen_scores(moments, SPREADS).mean() > np.mean([each.scores.max() for each in moments]) - 0.05
    save_head(fit_head(moments, SPREADS), tmp_path / RANKER)
    poor = np.array([Head.read(tmp_path / RANKER)(each.blocks).max() < 0 for each in moments])
    best = np.array([each.scores.max() for each in moments])
    assert poor.mean() == pytest.approx(REDRAWN, abs=0.01)
    assert best[poor].mean() < best[~poor].mean() - 1


def test_a_damaged_head_and_too_few_scores_are_refused(tmp_path):
    (tmp_path / RANKER).write_bytes(b"oops")
    with pytest.raises(SetupError, match="is damaged"):
        Head.read(tmp_path / RANKER)
    with pytest.raises(DataError, match="at least 5"):
        judged([], None, None)


@pytest.mark.shipped
def test_tries_are_sampled_once_judged_and_fitted(llama, tmp_path, monkeypatch):
    model, out, mine = tmp_path / "model", tmp_path / "ranker", tmp_path / "mine.jsonl"
    taught = [dialogue(f"Hello {number}", reply) for number in range(2) for reply in REPLIES]
    train_generator({"a": taught}, llama, model, "cpu", Recipe(8, 16, 5e-3, epochs=60))
    mine.write_text("\n".join(dialogue(f"Hello {number}", "Hi.").model_dump_json() for number in range(10)))
    monkeypatch.setattr(device, "open_engine", lambda _: TorchEngine("cpu"))
    monkeypatch.setattr(records, "read_folder", lambda *_: [])

    def mien(*words):
        done = CliRunner().invoke(app, ["train", *map(str, [*words, "--model", model, "--out", out])])
        assert done.exit_code == 0, done.exception
        return done.stdout

    for _ in range(2):
        mien("sample", "--dialogues", mine)
    sampled = records.read_records(out / "tries.jsonl", Sampled)
    assert len(sampled) == 10
    with model_server(liking("goats")) as server:
        chance, own, general = map(float, re.findall(r"scores (\d\.\d+)", mien("ranker", "--judge", server.address)))
    assert min(own, general) > chance + 0.5
    assert Head.read(out / RANKER).weights.keys() == {"measures", "meaning", "state"}

    generator = LocalGenerator(TorchEngine("cpu"), Source.trained(model, "generate"))
    ((prompt, turn),) = sampled[0].moments(generator.count_tokens)
    texts = [each.text for each in turn.tries]
    kept, read = (States(generator, folder).of(prompt, texts) for folder in (out / "states", tmp_path / "empty"))
    assert np.median(np.linalg.norm(kept - read, axis=1) / np.linalg.norm(read, axis=1)) < 0.05
