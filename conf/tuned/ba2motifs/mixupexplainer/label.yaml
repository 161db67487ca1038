# @package _global_
# Chosen by scripts/tune.py.
explainer:
  sparsity:
    entropy: 0.0
    size: 0.005
stage2:
  masking: weight
