"""The losses: Firdaus et al.'s equation 10 with label smoothing, a contrastive one, and Asghar et al.'s."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from nlg_server.seq2seq.inputs import EncodedPrompt, Sentence, padded
from nlg_server.seq2seq.network import Network
from nlg_server.seq2seq.words import END
from personas.emotion import Emotion
from training.affect.losses import AffectiveLoss, Affects

Batch = Sequence[tuple[EncodedPrompt, Sentence]]
CONTRAST_WEIGHT, CONTRAST_SCALE = 1.5, 2.0


class _LogProbabilities(torch.autograd.Function):
    """Each target's log-probability, and the mean over all words. Autograd's way takes 40% of a training step."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        logprobs = logits.log_softmax(1)
        context.save_for_backward(logprobs, targets)
        return logprobs[torch.arange(len(targets)), targets].float(), logprobs.sum(1).float() / logits.shape[1]

    @staticmethod
    def backward(context: Any, target: Tensor, mean: Tensor) -> tuple[Tensor, None]:
        logprobs, targets = context.saved_tensors
        target, mean = target.to(logprobs.dtype), mean.to(logprobs.dtype)
        gradient = logprobs.exp_().mul_(-(target + mean)[:, None]).add_(mean[:, None] / logprobs.shape[1])
        gradient[torch.arange(len(targets)), targets] += target
        return gradient, None


def log_probabilities(network: Network, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """Give that of each reply's words and end, the mean of all words' there, and a mask. Each is (rows, length)."""
    prompts, replies = zip(*batch, strict=True)
    logits, packing = network(prompts, replies)
    targets = packing.packed(np.concatenate([(*reply, END) for reply in replies]))
    target, mean = _LogProbabilities.apply(logits, targets)
    places = packing.tensor(packing.places)
    return target[places], mean[places], packing.tensor(packing.present)


def cross_entropy(network: Network, smoothing: float, batch: Batch) -> Tensor:
    return _smoothed(smoothing, *log_probabilities(network, batch))


def contrastive(network: Network, smoothing: float, batch: Batch) -> Tensor:
    """Cross-entropy, and a loss for each reply that is not far likelier under its emotion than under another's.

    Cross-entropy alone leaves a stock sentence likely under every emotion, and beam search then finds it.
    """
    felt = [row for row, (prompt, _) in enumerate(batch) if prompt.emotion is not Emotion.NEUTRAL]
    others = [batch[felt[at]][0].emotion for at in torch.randperm(len(felt)).tolist()]
    rivals = {row: other for row, other in zip(felt, others, strict=True) if other is not batch[row][0].emotion}
    swapped = [(batch[row][0]._replace(emotion=other), batch[row][1]) for row, other in rivals.items()]
    target, mean, present = log_probabilities(network, [*batch, *swapped])
    count, likely = len(batch), (target * present).sum(1) / present.sum(1)
    contrast = softplus(CONTRAST_SCALE * (likely[count:] - likely[[*rivals]])).sum() / max(1, len(felt))
    return _smoothed(smoothing, target[:count], mean[:count], present[:count]) + CONTRAST_WEIGHT * contrast


def _smoothed(smoothing: float, target: Tensor, mean: Tensor, present: Tensor) -> Tensor:
    return -((1 - smoothing) * target + smoothing * mean)[present].mean()  # 10


def affective(network: Network, loss: AffectiveLoss, table: Tensor, batch: Batch) -> Tensor:
    """`table` has each word's VAD. The prompt is the last turn."""
    target, _, present = log_probabilities(network, batch)
    prompts = padded([prompt.history[-1] if prompt.history else () for prompt, _ in batch], table.device)
    replies, _ = padded([(*reply, END) for _, reply in batch], table.device)
    return loss(target, Affects.of(table, *prompts, replies))[present].mean()


@torch.inference_mode()
def reply_losses(network: Network, examples: Batch, rows: int = 256) -> np.ndarray:
    """Give each reply's negative log-likelihood, with its end, and the number of tokens in that."""
    parts = []
    for start in range(0, len(examples), rows):
        target, _, present = log_probabilities(network, examples[start : start + rows])
        parts.append(torch.stack([-(target * present).sum(1), present.sum(1)], 1).cpu().numpy())
    return np.concatenate(parts)


def perplexity(losses: np.ndarray) -> float:
    return float(np.exp(losses[:, 0].sum() / losses[:, 1].sum()))
