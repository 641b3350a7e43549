"""An instruct model from the Hub or a folder: finding it, refusing it early, its context, and its replies."""

import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer
from typer.testing import CliRunner

from mien.cli import app
from nlg_server.engines.cuda import TorchEngine
from nlg_server.engines.gpu.decoding import CachedModel
from nlg_server.errors import SetupError
from nlg_server.generators.local import LocalGenerator
from nlg_server.loading import open_generator
from nlg_server.needs import gpu_room, sources_for
from nlg_server.prompts.context import USUAL_CONTEXT, context_of, default_context, fitted
from nlg_server.prompts.prompt import Prompt
from nlg_server.prompts.style import Style
from nlg_server.schema import Turn
from nlg_server.settings import DEFAULTS
from nlg_server.weights.source import Base, Source
from personas.emotion import Emotion
from personas.persona import Persona
from tests.support.hub import TINY, loopback_hub
from tests.support.instruct import tiny_instruct

PROMPT = Prompt(Persona(name="Sam"), ["I keep goats."], [], [Turn(role="user", text="Hello there.")], Emotion.SAD)


@pytest.fixture
def on_hub(tmp_path, monkeypatch):
    """A hub with an instruct model, whose files a test may change first."""
    with loopback_hub(tiny_instruct(tmp_path / "model")) as hub:
        hub.stand_in(monkeypatch, tmp_path / "hub")
        yield hub


def generator_of(folder, context=None, **config):
    return open_generator(TorchEngine("cpu"), str(tiny_instruct(folder / "model", **config)), context=context)


def test_a_name_on_the_hub_is_pinned_downloaded_and_then_needs_no_network(on_hub):
    generator = open_generator(TorchEngine("cpu"), TINY.name)
    assert len(generator.candidates(replace(PROMPT, intensity=0.7), 2, np.random.default_rng(0))) == 2
    on_hub.requests.clear()
    assert Source.generator(TINY.name).base == TINY
    assert open_generator(TorchEngine("cpu"), TINY.name).name == generator.name
    assert not on_hub.requests


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", b'{"model_type": "phi3"}', "is a phi3 model.*among: llama"),
        ("config.json", b'{"model_type": "llama", "quantization_config": {"bits": 4}}', "is quantised"),
        ("config.json", b'{"model_type": "llama", "rope_scaling": {"type": "dynamic"}}', "dynamic RoPE"),
        ("config.json", b"[1]", "Can't read"),
        ("config.json", b"{}", "doesn't describe a model"),
        ("config.json", None, "GGUF"),
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("tokenizer_config.json", None, "has no chat template"),
        ("model.safetensors", None, "has no model.*safetensors"),
    ],
)
def test_a_model_that_cannot_serve_is_refused_before_its_weights_are_fetched(on_hub, name, content, cause):
    on_hub.files = {each: data for each, data in (on_hub.files | {name: content}).items() if data}
    with pytest.raises(SetupError, match=cause):
        sources_for(TINY.name, "classifier")
    assert not on_hub.starts


@pytest.mark.parametrize(("name", "cause"), [("models/typo", "No model at models/typo"), ("tests/gated", "HF_TOKEN")])
@pytest.mark.usefixtures("on_hub")
def test_a_name_that_the_hub_refuses_is_explained(name, cause):
    with pytest.raises(SetupError, match=cause):
        Source.generator(name)


def test_doctor_describes_the_model_and_knows_when_it_is_too_large(on_hub, monkeypatch):
    def finding():
        lines = CliRunner().invoke(app, ["doctor", "--model", TINY.name, "--device", "cpu"]).output.splitlines()
        return next(line for line in lines if " Models " in line)

    assert "llama model without Mien's adapter" in finding()
    monkeypatch.setattr(Base, "parameters", lambda _: 10**9)
    monkeypatch.setattr("nlg_server.needs.require_disk", lambda *_: None)
    monkeypatch.setattr("nlg_server.needs.PEAK", 5000)
    assert finding().startswith("FAULT") and "10000.0 GB of memory" in finding()
    assert not on_hub.starts


def test_a_larger_generator_asks_more_of_a_gpu(llama, monkeypatch):
    monkeypatch.setattr(Base, "parameters", lambda _: 8 * 10**9)
    assert gpu_room(sources_for("default", "classifier")) == 6 * 2**30
    assert gpu_room([Source("generate", llama)]) == 19 * 10**9


@pytest.mark.parametrize("end", ["<|im_end|>", "<end_of_turn>", "!"])
def test_any_end_token_ends_a_reply_and_thinking_never_starts(tmp_path, end, monkeypatch):
    folder = tiny_instruct(tmp_path / "model")
    token = Tokenizer.from_file(str(folder / "tokenizer.json")).token_to_id
    (folder / "generation_config.json").write_text(f'{{"eos_token_id": [1, {token("!")}]}}')
    generator, script, forward = (
        open_generator(TorchEngine("cpu"), str(folder)),
        iter(["H", "i", end]),
        CachedModel.forward,
    )

    def scripted(model, runs):
        scores = forward(model, runs)
        if len(runs) > 1:  # The shared part of the prompt is read alone.
            scores.tokens[:, :2], scores.logprobs[:] = (token("<think>"), token(next(script))), -30
            scores.logprobs[:, :2] = -0.01, -5
        return scores

    monkeypatch.setattr(CachedModel, "forward", scripted)
    (candidate,) = generator.candidates(replace(PROMPT, intensity=1), 1, np.random.default_rng(0))
    assert (candidate.text, candidate.finished) == ("Hi", True)


@pytest.mark.parametrize(
    ("on_gpu", "adapted", "cached", "window", "context"),
    [
        (False, True, 10**6, 8192, USUAL_CONTEXT),
        (False, False, 10**6, None, USUAL_CONTEXT),
        (False, False, 10**6, 2048, 2048),
        (True, True, 10**6, 8192, 4096),
        (True, False, 10**6, 65536, 8192),
        (True, False, 10**6, 4096, 4096),
        (True, False, 12_000, 65536, 6000),
        (True, False, 4000, 65536, USUAL_CONTEXT),
    ],
)
def test_the_default_context_suits_the_device_and_the_model(on_gpu, adapted, cached, window, context):
    assert default_context(on_gpu=on_gpu, adapted=adapted, cached_tokens=cached, window=window) == context


def test_budgets_fill_their_context_and_the_usual_one_keeps_the_tuned_ones():
    assert fitted(DEFAULTS, USUAL_CONTEXT) is DEFAULTS
    for context in (1024, *random.Random(0).sample(range(1024, 200_000), 50)):
        assert context - 10 < context_of(fitted(DEFAULTS, context)) <= context


def test_a_context_past_the_models_window_is_lowered(tmp_path, caplog):
    assert generator_of(tmp_path, 9000, max_position_embeddings=4096).context == 4096
    assert "at most 4096" in caplog.text


@pytest.mark.parametrize("own_template", [False, True])
@pytest.mark.parametrize("context", [None, 6000])
def test_the_smallest_cache_has_room_for_the_longest_prompt_and_four_candidates(
    tmp_path, context, own_template, monkeypatch
):
    base = Base(name=str(tiny_instruct(tmp_path / "model", max_position_embeddings=8192)))
    source = Source("generate", base, own_template=own_template)
    generator = LocalGenerator(TorchEngine("cpu"), source, cache_bytes=1, context=context)
    full = generator.fitted(DEFAULTS)
    prompt = replace(
        PROMPT,
        persona=Persona(name="Sam", length="long"),
        facts=["x" * (full.fact_tokens + full.standing_tokens + full.story_tokens)],
        notes=["x" * (full.note_tokens + full.reminder_tokens + full.recall_tokens)],
        style=Style(
            *[("x" * each,) for each in (full.instruction_tokens, full.example_tokens, full.instruction_tokens)]
        ),
        history=[Turn(role=role, text="x" * 20) for _ in range(200) for role in ("bot", "user")],
        settings=full,
    )
    counts = []
    monkeypatch.setattr(
        "nlg_server.generators.local.decoder_for", lambda *_: lambda _, count, *__: counts.append(count) or []
    )
    generator.candidates(prompt, 4, np.random.default_rng(0))
    assert counts == [4]
    assert 0.75 * generator.context < len(generator.chat.rows(prompt)[0]) < generator.context


def test_a_template_is_run_without_torch_or_transformers(tmp_path):
    folder = tiny_instruct(tmp_path / "model")
    code = (
        "import sys; from nlg_server import loading; from nlg_server.generators.chat_template import ChatTemplate;"
        "ChatTemplate(loading.sources_for(sys.argv[1], 'classifier')[0].base.settings());"
        "sys.exit(bool({'torch', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code, folder], cwd=Path(__file__).parents[2]).returncode == 0
