output_dir: runs/tune
peak: 4e-4
optimizer:
  _component_: torch.optim.AdamW
  lr: ${peak}
  betas: [0.9, 0.99]
lr_scheduler:
  _component_: torchtune.training.lr_schedulers.get_cosine_schedule_with_warmup
clip_grad_norm: null
dtype: fp32
log_dir: ${oc.env:LOGS}/tune
