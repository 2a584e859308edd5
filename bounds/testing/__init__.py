"""Find faults in anyone's AdamW. Neither torch, JAX nor pytest is imported until it is needed."""

from bounds.testing.checking import check_optimizer
from bounds.testing.checks import CHECKS
from bounds.testing.parametrizing import parametrize_with_checks
from bounds.testing.report import Finding, Outcome, Report

__all__ = ["CHECKS", "Finding", "Outcome", "Report", "check_optimizer", "parametrize_with_checks"]
