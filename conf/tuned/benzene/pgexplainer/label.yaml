# @package _global_
# Chosen by scripts/tune.py.
explainer:
  sparsity:
    entropy: 0.03
    size: 0.0003
stage2:
  masking: mean
