# @package _global_
# Chosen by scripts/tune.py.
explainer:
  sparsity:
    entropy: 0.01
    size: 0.1
stage2:
  lr: 0.005
  masking: mean
