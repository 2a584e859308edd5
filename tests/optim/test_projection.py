import pytest
import torch

from bounds.optim.projection import projection, verify


def test_every_fact_is_verified():
    facts = verify()
    assert len(facts) == 5 and all(facts.values())


@pytest.mark.parametrize(
    "wrong",
    [lambda W, G: G, lambda W, G: G - W @ (W.T @ G + G.T @ W), lambda W, G: G + W @ (W.T @ G + G.T @ W) / 2],
    ids=["identity", "no half", "wrong sign"],
)
def test_no_fact_is_verified_of_a_wrong_map(wrong):
    assert not any(verify(wrong).values())


def test_it_projects_at_an_orthogonal_matrix_and_points_uphill_at_2I():
    torch.manual_seed(0)
    G, Q = torch.randn(32, 32), torch.linalg.qr(torch.randn(32, 32)).Q
    torch.testing.assert_close(projection(Q, projection(Q, G)), projection(Q, G))
    assert (G * projection(2 * torch.eye(32), G)).sum() < 0


def test_it_scales_the_gradient_of_each_singular_value_by_one_less_its_square():
    torch.manual_seed(0)
    W, G = torch.randn(2, 7, 5, dtype=torch.float64)
    U, s, Vh = torch.linalg.svd(W, full_matrices=False)
    before, after = ((U.T @ gradient @ Vh.T).diag() for gradient in (G, projection(W, G)))
    torch.testing.assert_close(after, (1 - s**2) * before)
