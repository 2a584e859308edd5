import pytest

from proofs.report import check_all


@pytest.fixture(scope="session")
def report():
    return check_all()


@pytest.fixture(scope="session")
def proofs(report):
    """For each theorem's id, one proof for each of its rules."""
    return {outcome.theorem.id: outcome.proofs for outcome in report.outcomes}


@pytest.fixture(scope="session")
def facts(proofs):
    return list(dict.fromkeys(fact for some in proofs.values() for proof in some for fact in proof.facts))
