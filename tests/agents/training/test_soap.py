import pytest
import torch

from soccero_agents.training.soap import LARGEST_SIDE, Soap
from soccero_gym import InputError
from tests.agents.networks import Plain
from tests.agents.tiny import trained


def fitted(optimiser, inputs, truth, steps):
    weight = torch.zeros_like(truth, requires_grad=True)
    descent = optimiser([weight], lr=0.03, betas=(0.9, 0.99))
    for step in range(steps):
        descent.param_groups[0]["lr"] = 0.03 * (1 - step / steps)
        descent.zero_grad()
        (inputs @ (weight - truth)).square().mean().backward()
        descent.step()
    return weight.detach()


def test_it_learns_from_correlated_features_sooner_than_adam():
    rng = torch.Generator().manual_seed(0)
    inputs = torch.randn(200, 1, generator=rng) + 0.03 * torch.randn(200, 12, generator=rng)
    truth = torch.randn(12, 4, generator=rng) / 2
    soap, adam = ((fitted(each, inputs, truth, 200) - truth).norm() for each in (Soap, torch.optim.Adam))
    assert soap < adam / 3


@pytest.mark.parametrize("shape", [(5,), (LARGEST_SIDE + 1, 2)])
def test_it_is_adam_for_a_vector_and_for_a_large_matrix(shape):
    rng = torch.Generator().manual_seed(0)
    inputs, truth = torch.randn(8, shape[0], generator=rng), torch.randn(shape, generator=rng)
    assert torch.equal(fitted(Soap, inputs, truth, 5), fitted(torch.optim.Adam, inputs, truth, 5))


def test_a_gradient_that_is_not_finite_stops_the_run_with_the_usual_advice():
    class Broken(Plain):
        def forward(self, observations, masks):
            logits, values = super().forward(observations, masks)
            return logits, (0 * values).sqrt()

    with pytest.raises(InputError, match="stopped being finite"):
        trained({"rules": "five_a_side", "optimiser": "soap", "matches": 8, "rollout": 1}, 1, network=Broken)
