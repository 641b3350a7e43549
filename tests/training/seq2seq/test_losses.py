"""The losses, against torch's own and against the slides' formulas."""

import math

import pytest
import torch
from torch.nn.functional import cross_entropy, softplus

from nlg_server.seq2seq.inputs import EncodedPrompt
from personas.emotion import Emotion
from tests.support.seq2seq import WORDS, tiny_seq2seq
from training.affect.losses import LOSSES
from training.seq2seq import losses

BATCH = [(EncodedPrompt(((2, 3),), ((4,),)), (5,)), (EncodedPrompt(((6,), (4, 5, 6))), (2, 4, 6))]


def alone(network):
    """Give each example's logits and targets, with no padding."""
    return [(network([prompt], [reply])[0], torch.tensor([*reply, 0])) for prompt, reply in BATCH]


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_smoothed_cross_entropy_and_its_gradient_are_torchs(smoothing):
    network = tiny_seq2seq().network
    ours = losses.cross_entropy(network, smoothing, BATCH)
    theirs = cross_entropy(*map(torch.cat, zip(*alone(network), strict=True)), label_smoothing=smoothing)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each, [*network.parameters()]) for each in (ours, theirs)))


def feeling(*emotions):
    return [
        (prompt._replace(emotion=Emotion(each)), reply) for (prompt, reply), each in zip(BATCH, emotions, strict=True)
    ]


def test_the_contrast_sets_each_reply_against_itself_under_anothers_emotion(monkeypatch):
    monkeypatch.setattr(torch, "randperm", lambda count: torch.arange(count).flip(0))
    network, own, swapped = tiny_seq2seq().network, feeling("sad", "proud"), feeling("proud", "sad")
    gaps = [
        losses.cross_entropy(network, 0, [a]) - losses.cross_entropy(network, 0, [b])
        for a, b in zip(own, swapped, strict=True)
    ]
    contrast = losses.CONTRAST_WEIGHT * softplus(losses.CONTRAST_SCALE * torch.stack(gaps)).mean()
    batch = [BATCH[1], *own]  # The first is neutral.
    torch.testing.assert_close(
        losses.contrastive(network, 0.1, batch), losses.cross_entropy(network, 0.1, batch) + contrast
    )


@pytest.mark.parametrize("emotions", [("neutral", "neutral"), ("neutral", "sad"), ("sad", "sad")])
def test_with_no_two_emotions_to_contrast_the_loss_is_cross_entropy(emotions):
    network, batch = tiny_seq2seq().network, feeling(*emotions)
    torch.testing.assert_close(losses.contrastive(network, 0.1, batch), losses.cross_entropy(network, 0.1, batch))


@pytest.mark.parametrize(("name", "weight", "sign"), [("dmin", 0.5, 1), ("dmax", 0.4, -1), ("ac", 0.5, -1)])
def test_an_affective_loss_of_a_padded_batch_is_the_slides_word_by_word(name, weight, sign):
    network = tiny_seq2seq("lstm").network
    table, terms = 1 + 8 * torch.rand(len(WORDS), 3), []
    for (prompt, _), (logits, targets) in zip(BATCH, alone(network), strict=True):
        for i, y in enumerate(targets):
            p = logits[i].softmax(0)[y]
            dissonance = math.dist(table[[*prompt.history[-1]]].mean(0), table[targets[: i + 1]].mean(0))
            distance = math.dist(table[y], (5, 1, 5)) if name == "ac" else dissonance
            terms.append(-(1 - weight) * p.log() + sign * weight * p * distance)
    ours, theirs = losses.affective(network, LOSSES[name], table, BATCH), torch.stack(terms).mean()
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each, network.embedding.weight) for each in (ours, theirs)))


def test_a_model_that_knows_nothing_has_the_vocabularys_size_as_its_perplexity():
    network = tiny_seq2seq().network
    network.embedding.weight.data.zero_()
    network.bias.data.zero_()
    scored = losses.reply_losses(network, BATCH * 2, rows=3)
    assert scored[:, 1].tolist() == [2, 4, 2, 4]
    assert losses.perplexity(scored) == pytest.approx(len(WORDS))
