"""A small proof kernel, and the proofs of the statements in `bounds.statements`."""
