import pytest

from bounds.optim.roles import role_of

NAMES = {
    "attention": """
        model.layers.0.self_attn.q_proj.weight  model.layers.0.self_attn.k_proj.bias
        transformer.h.3.attn.c_attn.weight  gpt_neox.layers.0.attention.query_key_value.weight
        bert.encoder.layer.0.attention.output.dense.weight  decoder.block.0.layer.1.EncDecAttention.q.weight
        layers.0.self_attn.in_proj_weight  transformer.layer.0.attention.q_lin.weight
    """,
    "feed_forward": """
        model.layers.0.mlp.gate_proj.weight  transformer.h.3.mlp.c_fc.bias  model.decoder.layers.0.fc1.weight
        bert.encoder.layer.0.intermediate.dense.weight  bert.encoder.layer.0.output.dense.weight
        encoder.block.0.layer.1.DenseReluDense.wi.weight  layers.0.linear1.weight  linear2.weight
        transformer.layer.0.ffn.lin1.weight  model.layers.0.block_sparse_moe.experts.0.w1.weight
    """,
    "other": """
        model.embed_tokens.weight  lm_head.weight  model.layers.0.post_attention_layernorm.weight
        model.layers.0.self_attn.q_norm.weight  bert.encoder.layer.0.attention.output.LayerNorm.weight
        encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight  transformer.h.3.ln_1.weight
        transformer.h.0.ln_attn.weight  bert.pooler.dense.weight  layers.0.pre_feedforward_layernorm.weight
    """,
}


@pytest.mark.parametrize("role", NAMES)
def test_names_of_the_common_architectures(role):
    assert [name for name in NAMES[role].split() if role_of(name) != role] == []
