import torch

from lexicode.stock.calibration import Expected, calibrated
from lexicode.stock.running import States
from lexicode.stock.vectors import TokenRows

WIDTH, SHARES = 16, torch.tensor([0.6, 0.25, 0.1, 0.05])


def states(count, foreign):
    """The first dimension tells the languages apart. The old tokens together have the logit 5."""
    hidden = torch.randn(count, WIDTH) + torch.eye(WIDTH)[1] * 8 + torch.eye(WIDTH)[0] * (6 if foreign else -6)
    new = torch.multinomial(SHARES, count, replacement=True) if foreign else torch.full([count], -1)
    return States(hidden, torch.full([count], 5.0), new, torch.zeros(count), torch.zeros(count, dtype=torch.int64))


class Model:
    runs = 0

    def set_rows(self, rows):
        pass

    def mean_rows(self):
        return torch.zeros(WIDTH), torch.zeros(WIDTH)

    def states(self, _):
        self.runs += 1
        return states(400, foreign=True)


def probabilities(rows, foreign):
    unseen = states(400, foreign)
    return torch.cat([unseen.hidden @ rows.outputs.T, unseen.old_mass[:, None]], 1).softmax(1).mean(0)[:-1]


def calibrate(spread):
    torch.manual_seed(0)
    model, rows = Model(), TokenRows(torch.randn(4, WIDTH), spread * torch.randn(4, WIDTH), None)
    return model, rows, calibrated(model, rows, Expected(SHARES, torch.zeros(4)), [], states(400, foreign=False))


def test_new_tokens_get_their_frequencies_in_their_language_and_none_in_english():
    model, before, rows = calibrate(spread=0.05)
    assert torch.allclose(probabilities(rows, foreign=True), SHARES, atol=0.05)
    assert probabilities(rows, foreign=False).sum() < 0.01
    assert model.runs == 1 and torch.equal(rows.inputs, before.inputs)


def test_wild_rows_start_again_from_nearer_the_mean():
    model, before, rows = calibrate(spread=5)
    assert model.runs > 1 and rows.inputs.norm() < 0.2 * before.inputs.norm()
    assert probabilities(rows, foreign=True).sum() > 0.9
