output_dir: runs/small
per_device_train_batch_size: 16
learning_rate: 3e-4
adam_beta2: 0.95
weight_decay: 0.1
lr_scheduler_type: cosine
max_steps: 50000
