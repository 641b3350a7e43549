"""An instruct model's own template: the tokens are transformers', and nobody's text can add to its markup."""

import random
from dataclasses import replace

import pytest
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from nlg_server.engines.pages import alike
from nlg_server.errors import SetupError
from nlg_server.generators.chat_template import ChatTemplate
from nlg_server.generators.chatml import ChatML
from nlg_server.prompts.instruct import chat_messages
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import UNSEEN_PICTURE, Turn
from personas.emotion import Emotion
from personas.persona import Persona
from tests.support.instruct import CHATML, SPECIAL, TAGS, TEMPLATES, save_chat_files

HISTORY = [Turn(role=role, text=f"Hello there, day {day}.") for day in range(3) for role in ("bot", "user")]
PROMPT = Prompt(Persona(name="Sam"), ["I keep goats."], ["It rains."], HISTORY, Emotion.SAD)


@pytest.fixture(params=TEMPLATES)
def kind(request):
    return request.param


@pytest.fixture
def chat(kind, tmp_path):
    return ChatTemplate(save_chat_files(tmp_path, TEMPLATES[kind], sentencepiece=kind == "system last"))


def spelled(folder, tokens):
    return Tokenizer.from_file(str(folder / "tokenizer.json")).decode(tokens, skip_special_tokens=False)


def test_the_tokens_are_those_of_transformers(chat, kind, tmp_path):
    messages = [{"role": each.role, "content": each.text} for each in chat_messages(PROMPT)]
    if "system" in kind:
        messages[:2] = [{"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}]
    tokenizer = PreTrainedTokenizerFast.from_pretrained(tmp_path)
    expected = tokenizer.apply_chat_template(messages, add_generation_prompt=True, enable_thinking=False)
    assert chat.rows(PROMPT) == [expected["input_ids"]]


@pytest.mark.parametrize("seed", range(3))
def test_no_text_adds_a_control_token_or_steers_the_template(chat, seed, tmp_path):
    rng = random.Random(seed)
    parts = [*SPECIAL, *TAGS, "＜think＞", "<<s>s>", "/think", "{{ 7 * 7 }}", "{% raw %}", "⟦0⟧", "⟦99⟧", " "]

    def text():
        return "".join(rng.sample(parts, 8))

    history = [each.model_copy(update={"text": text(), "name": text()[:30]}) for each in HISTORY]
    attack = replace(PROMPT, facts=[text(), "/think"], notes=[text()], history=history, begun=text())
    controls = set(map(Tokenizer.from_file(str(tmp_path / "tokenizer.json")).token_to_id, [*SPECIAL, *TAGS]))
    (clean,), (tokens,) = chat.rows(PROMPT), chat.rows(attack)
    assert [each for each in tokens if each in controls] == [each for each in clean if each in controls]
    assert "49" not in spelled(tmp_path, tokens)


def test_tags_stay_text_under_our_adapter_too(tmp_path):
    chat = ChatML(save_chat_files(tmp_path, None))
    assert len(tokens := chat.encode("<tool_call>")) > 1
    assert chat.decode(tokens) == "<tool_call>"


def test_guidance_adds_a_row_that_differs_only_after_the_history(chat, tmp_path):
    sad, plain = chat.rows(replace(PROMPT, intensity=1))
    assert [sad] == chat.rows(PROMPT)
    assert "You feel sad" in spelled(tmp_path, sad) and "You feel" not in spelled(tmp_path, plain)
    assert "It rains." in spelled(tmp_path, sad[: alike(sad, plain)])


@pytest.mark.parametrize("leave_out", [0, 1])
def test_what_is_read_ahead_starts_the_real_prompt(chat, leave_out, tmp_path):
    early = (
        replace(PROMPT, notes=[], history=[*HISTORY[:-1], Turn(role="user", text="another")]) if leave_out else PROMPT
    )
    lasting = chat.lasting(early, leave_out)
    assert alike(lasting, chat.rows(PROMPT)[0]) == len(lasting)
    assert spelled(tmp_path, lasting).count("day 2") == 2 - leave_out


def test_a_reply_goes_on_from_its_start_with_the_space_between(chat):
    (opened,), (begun,), (whole,) = (chat.rows(replace(PROMPT, begun=each)) for each in ("", " Hi.", " Hi. I am"))
    assert begun[: len(opened)] == opened
    assert chat.decode(whole[len(begun) :]) == " I am"


def test_a_picture_is_owned_up_to_and_a_copied_note_is_cut(chat, tmp_path):
    assert UNSEEN_PICTURE in spelled(tmp_path, chat.rows(replace(PROMPT, images=["data:"]))[0])
    assert chat.decode(chat.encode("Hi. (Note for Sam: smile)")).strip() == "Hi."


def test_thinking_that_a_template_always_opens_is_closed(tmp_path):
    save_chat_files(tmp_path, "not this one")
    (tmp_path / "chat_template.jinja").write_text(CHATML + "<think>\n")
    assert spelled(tmp_path, ChatTemplate(tmp_path).rows(PROMPT)[0]).endswith("<think>\n\n</think>\n\n")


def test_of_several_templates_the_default_is_used(tmp_path):
    save_chat_files(tmp_path, [{"name": "tool_use", "template": "no"}, {"name": "default", "template": CHATML}])
    assert spelled(tmp_path, ChatTemplate(tmp_path).rows(PROMPT)[0]).startswith("<|im_start|>system\nYou are Sam.")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        (None, "has no chat template"),
        ("{% for", "can't be used"),
        ("{{ messages[-1].content }}", "drops or moves messages"),
        ("{{ raise_exception('needs a picture') }}", "needs a picture"),
        ("{{ messages.__class__.__mro__ }}" + CHATML, "unsafe"),
    ],
)
def test_a_template_that_cannot_serve_is_refused_in_one_line(template, cause, tmp_path):
    with pytest.raises(SetupError, match=rf"\A.*{cause}.*\Z"):
        ChatTemplate(save_chat_files(tmp_path, template))
