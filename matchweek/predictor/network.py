"""The multilayer perceptron."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from matchweek.ratings.strengths.evidence import DRAW_LOGIT_AT_EVENS, DRAW_LOGIT_PER_SQUARED_LOG_ODDS

HIDDEN = 64
# The ratings leave little to learn, so the learnt part is scaled down to move in steps of that size.
CORRECTION_SCALE = 0.1


class Network(nn.Module):
    """A fixed linear forecast from the ratings or odds, plus a correction from a hidden layer and a linear path.

    The correction starts at zero, so a network that has seen few matches still gives sane forecasts.
    """

    prior: Tensor

    def __init__(self, prior: Tensor, generator: torch.Generator | None = None) -> None:
        """`prior` is by [feature, output], as in `Feature.prior`. The generator draws the hidden layer's weights."""
        super().__init__()
        width, outputs = prior.shape
        self.register_buffer("prior", prior)
        with torch.random.fork_rng(devices=[]):  # new layers draw from the global generator, which is the caller's
            self.hidden = nn.Linear(width, HIDDEN)
            self.output = nn.Linear(HIDDEN, outputs, bias=False)
            self.linear = nn.Linear(width, outputs)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        with torch.no_grad():
            self.hidden.weight.copy_(torch.randn(width, HIDDEN, generator=generator).T / width**0.5)

    def forward(self, features: Tensor) -> Tensor:
        """Three log odds for each row: a home win against an away win, a draw, and over 2.5 goals."""
        correction = self.linear(features) + self.output(functional.silu(self.hidden(features)))
        lead, draw, over = (features @ self.prior + CORRECTION_SCALE * correction).unbind(dim=1)
        draw = draw + DRAW_LOGIT_AT_EVENS + DRAW_LOGIT_PER_SQUARED_LOG_ODDS * lead * lead
        return torch.stack([lead, draw, over], dim=1)

    def penalise_correction(self, penalty: float) -> None:
        """Add to the gradients that of `penalty` times the sum of squares of the weights that feed the outputs.

        Adding that term to the loss would do the same, and make each step of training a tenth slower.
        """
        for weights in (self.output.weight, self.linear.weight, self.linear.bias):
            assert weights.grad is not None
            weights.grad.add_(weights.detach(), alpha=2 * penalty)


def chances(log_odds: Tensor) -> Tensor:
    """The probabilities of a home win, a draw, an away win, and over 2.5 goals."""
    home_if_decided, draw, over = torch.sigmoid(log_odds).unbind(dim=1)
    return torch.stack([(1 - draw) * home_if_decided, draw, (1 - draw) * (1 - home_if_decided), over], dim=1)
