{
  # JSON with comments and trailing commas, which YAML reads
  "num-layers": 6,
  "optimizer": {"type": "Adam", "params": {"lr": 0.0008, "betas": [0.9, 0.95], "eps": 1.0e-7,}},
  "weight-decay": 0.03,
  "train-iters": 90000,
  "lr-decay-style": "cosine",
}
