### what to train
model_name_or_path: some/model
stage: sft
template: default
### how
learning_rate: 2.0e-4
num_train_epochs: 2.0
deepspeed: deepspeed_auto.json
