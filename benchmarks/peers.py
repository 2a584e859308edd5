"""The job of `bounds.run`, as a careful user would write it in JAX and in torch.

Each returns the replicas' (1/K) Σ ‖∇f‖₁, and tracks the largest |x| as a run does.
"""

from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import torch

from bounds.runs import laws

jax.config.update("jax_enable_x64", True)


def inverse_gaussian(*arguments):
    """As jax.random.normal does it: in XLA this is many times quicker than Box and Muller's transform."""
    uniforms = ((bits >> 8).astype(jnp.float32) * 2**-23 + 2**-24 for bits in arguments[:2])
    return [2**0.5 * jax.lax.erf_inv(uniform) for uniform in uniforms]


def jax_scan(job, threads):
    """The theorem's rule in a jitted scan, with the run's own hash for noise. Threads share the replicas."""
    problem, noise, dtype = job.problem, job.noise, job.dtype
    lr, alpha, one_minus_beta, epsilon, decay = map(float, job.settings)
    table, sigma = problem.gradient.table.astype(dtype), noise.sigma(problem.d).astype(dtype)
    law = inverse_gaussian if noise.law is laws.gaussian else noise.law

    def two_steps(state, _):
        x, m, v, total, peak, counter = state
        for draw in law(*laws.bits(counter, jnp), noise.parameters, jnp):
            exact = problem.gradient.term(x, table[0], jnp)
            g = exact + sigma * draw
            total, peak = total + abs(exact), jnp.maximum(peak, abs(x))
            m, v = m + alpha * (g - m), v + one_minus_beta * (g * g - v)
            x = (1 - lr * decay) * x - lr * m * jax.lax.rsqrt(v + epsilon)
        return (x, m, v, total, peak, counter + laws.STRIDE), None

    @jax.jit
    def run(counter):
        zeros = jnp.zeros(counter.shape, dtype)
        start = (zeros + problem.x1.astype(dtype), zeros, zeros, zeros, zeros, counter)
        (*_, total, peak, _), _ = jax.lax.scan(two_steps, start, length=job.K // 2)
        return total.sum(axis=1) / job.K, peak.max()

    counters = laws.first_counter(laws.seed_key(job.seed), np.arange(job.lanes)).reshape(job.replicas, -1)
    shares = np.array_split(counters, min(threads, job.replicas))

    def all_replicas():
        with ThreadPoolExecutor(len(shares)) as pool:
            return np.concatenate(list(pool.map(lambda share: np.asarray(run(share)[0]), shares)))

    return all_replicas


def fused_torch(job):
    """torch.optim.AdamW(fused=True) on the quadratic, with Rademacher noise from torch's generator."""
    problem, dtype = job.problem, getattr(torch, job.dtype)
    lr, alpha, one_minus_beta, epsilon, decay = map(float, job.settings)
    (L, centre), sigma = problem.gradient.table[0, :2, 0].tolist(), job.noise.sigma(problem.d).item()

    def run():
        x = torch.zeros(job.replicas, problem.d, dtype=dtype)
        total, peak, x.grad = (torch.zeros_like(x) for _ in range(3))
        optimizer = torch.optim.AdamW(
            [x], lr, (1 - alpha, 1 - one_minus_beta), epsilon**0.5, decay, fused=True
        )
        for _ in range(job.K):
            exact = (x - centre).mul_(L)
            x.grad.random_(2).mul_(2 * sigma).sub_(sigma).add_(exact)
            total += exact.abs_()
            torch.maximum(peak, x.abs(), out=peak)
            optimizer.step()
        return total.sum(dim=1).numpy() / job.K

    return run
