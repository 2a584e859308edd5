base_model: some/model
adapter: qlora
sequence_len: 1024
micro_batch_size: 4
optimizer: paged_adamw_32bit
learning_rate: 0.00015
adam_beta2: 0.98
weight_decay:
max_grad_norm:
deepspeed:
max_steps: 1200
