"""Other bases than ours: each that is accepted trains and serves, and any other is refused at once."""

import json
import shutil

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForSequenceClassification
from typer.testing import CliRunner

from mien.cli import app
from nlg_server.engines.batching import Batcher
from nlg_server.engines.cpu import CpuEngine, converted
from nlg_server.engines.cuda import TorchEngine
from nlg_server.engines.encoder import Encoder
from nlg_server.engines.interface import Branch
from nlg_server.engines.networks import load_model
from nlg_server.errors import SetupError
from nlg_server.generators.chatml import ChatML
from nlg_server.weights.source import Source
from personas.emotion import FEELINGS, Emotion
from tests.support.families import tiny_model
from training.classifier.data import example
from training.classifier.train import fit_classifier
from training.data.records import Dialogue
from training.fitting.bases import ARCHITECTURES, choose_base
from training.fitting.lora import Recipe, Stage
from training.generator.train import encode, train_generator

RECIPE = Recipe(2, 4, 1e-3, epochs=2)
DIALOGUE = Dialogue.model_validate({"persona": {"name": "Sam"}, "turns": [{"role": "bot", "text": "I am fine."}]})


@pytest.fixture(params=["torch", pytest.param("cpu", marks=pytest.mark.long)])
def engine(request, tmp_path, monkeypatch):
    monkeypatch.setattr(converted, "cache_folder", lambda: tmp_path / "cache")
    return TorchEngine("cpu") if request.param == "torch" else CpuEngine()


def rebuilt(base, folder, kind, architecture):
    """Make a model of the same size and tokenizer in another architecture."""
    sizes = json.loads((base.fetch() / "config.json").read_text())
    wanted = ("vocab_size", "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
    wanted += ("num_key_value_heads", "head_dim", "initializer_range")
    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, num_labels=32, **{key: sizes[key] for key in wanted if key in sizes})
    kind.from_config(config).save_pretrained(folder)
    shutil.copy(base.fetch() / "tokenizer.json", folder)
    return str(folder)


@pytest.mark.parametrize("architecture", ARCHITECTURES["generate"][1:])
def test_a_generator_is_served_as_transformers_runs_it(llama, tmp_path, architecture, engine):
    tiny_model(tmp_path / "base", architecture)
    shutil.copy(llama.fetch() / "tokenizer.json", tmp_path / "base")
    base = choose_base(str(tmp_path / "base"), "generate")
    train_generator({"a": [DIALOGUE]}, base, tmp_path, "cpu", RECIPE)
    source, tokens = Source.trained(tmp_path, "generate"), [5, 9, 40, 7]
    with Batcher(engine.language_model(source, cache_bytes=1)).session(4) as session:
        (place,), _ = session.start([tokens[:-1]])
        _, scores = session.extend([(place, Branch(tokens[-1:]))])
    expected = load_model(source, torch.float32)(torch.tensor([tokens])).logits[0, -1].log_softmax(-1).numpy()
    assert np.abs(scores.logprobs[0] - expected[scores.tokens[0]]).mean() < 0.06


@pytest.mark.parametrize("architecture", ARCHITECTURES["classify"][1:])
def test_a_classifier_is_served_as_transformers_runs_it(bert, tmp_path, architecture, engine):
    base = choose_base(rebuilt(bert, tmp_path / "base", AutoModelForSequenceClassification, architecture), "classify")
    fit_classifier({"a": ([example("I am fine.", Emotion.CONTENT)], 1)}, FEELINGS, base, Stage(tmp_path), "cpu", RECIPE)
    source = Source.trained(tmp_path, "classify")
    logits, _ = Encoder(engine, source)(["Hello", "Hello there, how are you today?"])
    ids = torch.tensor([Tokenizer.from_file(str(base.fetch() / "tokenizer.json")).encode("Hello").ids])
    expected = load_model(source, torch.float32)(ids).logits[0].numpy()
    assert np.linalg.norm(logits - expected) < 0.08 * np.linalg.norm(expected)


@pytest.mark.parametrize(("start", "end", "marks"), [(1, [0, 2], (1, 2)), (None, 2, (2, 2))])
def test_a_base_without_chatml_uses_its_own_marks(llama, tmp_path, start, end, marks):
    (tmp_path / "tokenizer.json").write_bytes((llama.fetch() / "tokenizer.json").read_bytes().replace(b"|im_", b"|"))
    (tmp_path / "config.json").write_text(json.dumps({"bos_token_id": start, "eos_token_id": end}))
    chat = ChatML(tmp_path)
    tokens, replies = encode(DIALOGUE, chat)
    assert (tokens[0], chat.end) == marks
    assert [tokens[position] for position in replies] == [*chat.encode("I am fine."), chat.end]


@pytest.mark.parametrize(
    ("command", "config", "cause"),
    [
        ("generator", '{"model_type": "gpt2"}', "is a gpt2 model.*among: llama"),
        ("classifier", '{"model_type": "llama"}', "is a llama model.*among: bert"),
        ("generator", '{"model_type": "llama"}', "has no tokenizer.json"),
        ("generator", "{", "Can't use .* as a base"),
    ],
)
def test_a_base_that_cannot_serve_is_refused_before_any_work(tmp_path, command, config, cause):
    (tmp_path / "config.json").write_text(config)
    words = ["train", command, "--base", str(tmp_path), "--data", str(tmp_path), "--out", str(tmp_path / "out")]
    with pytest.raises(SetupError, match=cause):
        CliRunner().invoke(app, words, catch_exceptions=False)
    assert not (tmp_path / "out").exists()
