"""Optimizers that `bounds check` cannot call as they are, each wrapped in a few lines."""

from functools import cache

import numpy as np


@cache
def _keras_optimizer(shape, dtype):
    import keras

    weights, optimizer = keras.Variable("zeros", shape, dtype), keras.optimizers.AdamW()
    optimizer.build([weights])
    return weights, optimizer, [variable.numpy() for variable in optimizer.variables]


def keras_step(x, g, state, lr, betas, eps, weight_decay):
    weights, optimizer, fresh = _keras_optimizer(x.shape, x.dtype.name)
    optimizer.set_weights(state.get("saved", fresh))
    optimizer.learning_rate, optimizer.epsilon, optimizer.weight_decay = lr, eps, weight_decay
    optimizer.beta_1, optimizer.beta_2 = betas
    weights.assign(x)
    optimizer.apply([g.copy()], [weights])
    state["saved"] = [variable.numpy() for variable in optimizer.variables]
    return weights.numpy()


def mlx_step(x, g, state, lr, betas, eps, weight_decay):
    import mlx.core as mx
    from mlx.optimizers import AdamW

    def array(values):
        return mx.array(values.astype(np.float32)).astype(getattr(mx, x.dtype.name))

    if x.dtype.name not in ("float32", "float16", "bfloat16"):
        raise NotImplementedError(f"this wrapper does not take {x.dtype}")
    optimizer = AdamW(lr, betas, eps, weight_decay)
    if state:
        optimizer.state = state["saved"]
        optimizer.learning_rate = lr
    new = optimizer.apply_gradients({"x": array(g)}, {"x": array(x)})["x"]
    state["saved"] = optimizer.state
    return np.array(new.astype(mx.float32))


def injected_adamw(learning_rate, b1, b2, eps, weight_decay):
    import optax

    return optax.inject_hyperparams(optax.adamw)(learning_rate, b1, b2, eps, weight_decay=weight_decay)
