"""Training's integer products, against fp32."""

import pytest
import torch

from training.fitting.precision import IntegerLinear


@pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="Only CPUs with AVX2 train with integers.")
def test_an_integer_layer_gives_nearly_the_outputs_and_gradients_of_its_original():
    torch.manual_seed(0)
    layer, inputs, wanted = torch.nn.Linear(256, 192), torch.randn(2, 9, 256), torch.randn(2, 9, 192) * 1e-5
    inputs[..., 3] *= 50  # A language model has a few such features.
    results = []
    for each in (layer, IntegerLinear(layer)):
        given = inputs.clone().requires_grad_()
        outputs = each(given)
        results.append((outputs, *torch.autograd.grad(outputs, given, wanted)))
    for exact, rounded in zip(*results, strict=True):
        assert (exact - rounded).norm() < 0.03 * exact.norm()
