"""Training tiny models: they learn, a killed run resumes to the same weights, and the folder serves."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from typer.testing import CliRunner

from mien.cli import app
from nlg_server.emotion.classifier import Classifier, second_adapter
from nlg_server.engines.cuda import TorchEngine
from nlg_server.generators.chatml import ChatML
from nlg_server.generators.local import LocalGenerator
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import Turn
from nlg_server.weights.source import ADAPTER, RANKER, Source
from personas.emotion import Emotion
from tests.support.corpora import small_corpora
from tests.support.gpu import NEEDS_GPU
from training.classifier import train as classifier
from training.classifier.data import finishing_sources, sources
from training.classifier.moments import Lesson
from training.data.corpora import Corpora
from training.data.records import Dialogue
from training.fitting import loop, lora
from training.generator import train as generator
from training.generator.data import finishing_mix, mix

DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_GPU)]
REPLIES = {Emotion.SAD: "I keep goats.", Emotion.JOYFUL: "I am fine."}
DIALOGUES = [
    Dialogue.model_validate(
        {
            "persona": {"name": "Sam"},
            "turns": [{"role": "user", "text": "Hello there"}, {"role": "bot", "text": text, "emotion": emotion}],
        }
    )
    for emotion, text in REPLIES.items()
]


def test_the_loss_falls_on_replies_alone(llama):
    chat = ChatML(Path(llama.name))
    tokens, replies = generator.encode(DIALOGUES[0], chat)
    assert [tokens[position] for position in replies] == [*chat.encode("I keep goats."), chat.end]


@pytest.mark.parametrize("device", DEVICES)
def test_a_trained_generator_answers_by_the_emotion_asked_for(llama, tmp_path, device):
    generator.train_generator({"a": DIALOGUES}, llama, tmp_path, device, lora.Recipe(8, 16, 5e-3, epochs=80))
    served = LocalGenerator(TorchEngine(device), Source.trained(tmp_path, "generate"))
    for emotion, text in REPLIES.items():
        for decoder in served.decoders:
            prompt = Prompt(DIALOGUES[0].persona, [], [], DIALOGUES[0].turns[:1], emotion, 0.4, decoder)
            best = max(served.candidates(prompt, 2, np.random.default_rng(0)), key=lambda each: each.likelihood)
            assert (best.text, best.finished) == (text, True)


def test_further_training_leaves_the_lower_layers_and_so_the_ranker_as_they_were(llama, tmp_path):
    first, later = tmp_path / "first", tmp_path / "later"
    generator.train_generator({"a": DIALOGUES}, llama, first, "cpu", lora.Recipe(4, 8, 5e-3, epochs=2))
    (first / RANKER).write_bytes(b"a head")
    (tmp_path / "mine.jsonl").write_text("\n".join(each.model_dump_json() for each in DIALOGUES))
    command = ["train", "generator", "--start", str(first), "--dialogues", str(tmp_path / "mine.jsonl"), "--out"]
    assert "overwrite" in str(CliRunner().invoke(app, [*command, str(first)]).exception)
    assert CliRunner().invoke(app, [*command, str(later)]).exit_code == 0
    before, after = load_file(first / ADAPTER), load_file(later / ADAPTER)
    changed = {name.split(".")[4] for name in before if (before[name] != after[name]).any()}
    layers = sorted({name.split(".")[4] for name in before})
    assert changed == {*layers[len(layers) // 2 :]}
    assert (later / RANKER).read_bytes() == b"a head"
    generator.train_generator({"a": DIALOGUES}, llama, later, "cpu", lora.Recipe(4, 8, 5e-3, epochs=1))
    assert not (later / RANKER).exists()


def test_a_killed_run_resumes_to_the_same_weights(llama, tmp_path, monkeypatch):
    (tmp_path / "mine.jsonl").write_text("\n".join(each.model_dump_json() for each in DIALOGUES))
    command = ["train", "generator", "--base", llama.name, "--dialogues", str(tmp_path / "mine.jsonl"), "--epochs", "6"]

    def train(name):
        return CliRunner().invoke(app, [*command, "--device", "cpu", "--out", str(tmp_path / name)])

    assert train("whole").exit_code == 0
    losses, real = [], generator.reply_loss

    def dying(*arguments):
        losses.append(real(*arguments))
        if len(losses) == 7:
            raise KeyboardInterrupt
        return losses[-1]

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(generator, "reply_loss", dying)
    assert train("cut").exit_code != 0
    assert "Resuming at step 3" in train("cut").output
    assert len(losses) == 13
    assert (tmp_path / "cut" / ADAPTER).read_bytes() == (tmp_path / "whole" / ADAPTER).read_bytes()
    assert json.loads((tmp_path / "cut" / "mien.json").read_text())["base"]["name"] == llama.name


def test_a_run_killed_in_its_second_stage_does_not_repeat_the_first(llama, tmp_path, monkeypatch):
    def train(name):
        first, second = {"a": DIALOGUES[:1]}, {"b": DIALOGUES[1:]}
        generator.train_generator(first, llama, tmp_path / name, "cpu", lora.Recipe(8, 16, 5e-3, 2), finishing=second)
        return (tmp_path / name / ADAPTER).read_bytes()

    whole, losses, real = train("whole"), [], generator.reply_loss

    def dying(*arguments):
        losses.append(real(*arguments))
        if len(losses) == 3:
            raise KeyboardInterrupt
        return losses[-1]

    monkeypatch.setattr(generator, "reply_loss", dying)
    with pytest.raises(KeyboardInterrupt):
        train("cut")
    assert train("cut") == whole
    assert len(losses) == 3 + 2 * len(DIALOGUES[1:])
    assert not (tmp_path / "cut" / lora.FIRST_STAGE).exists()


def test_a_weakened_adapter_is_another_model(llama, tmp_path):
    generator.train_generator({"a": DIALOGUES}, llama, tmp_path, "cpu")
    before = Source.trained(tmp_path, "generate").digest()
    lora.weaken(tmp_path, 0.5)
    assert json.loads((tmp_path / "adapter_config.json").read_text())["lora_alpha"] == 8
    assert Source.trained(tmp_path, "generate").digest() != before


def test_the_classifiers_second_stage_adds_the_news_and_keeps_every_source(tmp_path):
    corpora = Corpora(small_corpora(tmp_path))
    assert {*finishing_sources(corpora)} == {*sources(corpora), "written news", "written moods"}


@pytest.mark.parametrize("device", DEVICES)
def test_a_trained_classifier_reads_emotions_and_labels_the_public_dialogues(bert, tmp_path, monkeypatch, device):
    corpora = Corpora(small_corpora(tmp_path))
    public = {name: (examples, 1) for name, (examples, _) in sources(corpora).items() if "written" not in name}
    monkeypatch.setattr(classifier, "sources", lambda _: public)
    monkeypatch.setattr(classifier, "finishing_sources", lambda _: public)
    teases = [Lesson([Turn(role="bot", text="I fixed the gate."), Turn(role="user", text="No.")], "joyful", "tease")]
    rehearsed = [Lesson([Turn(role="user", text=each.text)]) for examples, _ in public.values() for each in examples]
    lessons = {"moments": ([*teases, Lesson(teases[0].turns[1:], "neutral", "plain")], 1), "old": (rehearsed, 1)}
    monkeypatch.setattr(classifier, "lessons", lambda _: lessons)
    monkeypatch.setattr(classifier, "LAST_STAGE", lora.Recipe(8, 16, 1e-2, epochs=80))
    classifier.train_classifier(corpora, bert, tmp_path / "out", device, lora.Recipe(8, 16, 1e-2, epochs=150))
    assert not (tmp_path / "out" / lora.FIRST_STAGE).exists()
    source = Source.trained(tmp_path / "out", "classify")
    read, older = (Classifier(TorchEngine(device), source, second) for second in (second_adapter(source), None))
    assert older.in_context("No.", "you: I fixed the gate.") == read(["No."])[0]
    assert read.in_context("No.", "you: I fixed the gate.").situations["tease"] > 0.5
    assert read.in_context("No.", "").situations["plain"] > 0.5
    kite, gate, bus = read(["My kite tore, again.", "I fixed the gate.", "It is a bus."])
    assert [each.reading.label for each in (kite, gate, bus)] == ["sad", "proud", "neutral"]

    mixed = mix(corpora, read, seed=0)
    replies = [turn for each in mixed["personachat"] + mixed["empathetic"] for turn in each.turns if turn.role == "bot"]
    assert all(turn.emotion for turn in replies)
    assert "I don't own one. Do you?" in [turn.text for turn in replies]
    assert not [turn for turn in replies if "newts" in turn.text]
    assert {"everyday remarks", "written rewording", "personachat"} < {*finishing_mix(corpora, read, seed=0)}
