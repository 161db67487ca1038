# @package _global_
# Chosen by scripts/tune.py.
explainer:
  sparsity:
    entropy: 0.3
    size: 0.0003
stage2:
  masking: message
