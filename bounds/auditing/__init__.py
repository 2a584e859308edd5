"""Hold a training config against the theorems."""

from bounds.auditing.auditor import audit
from bounds.auditing.results import Audit

__all__ = ["Audit", "audit"]
