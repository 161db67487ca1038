# @package _global_
# Chosen by scripts/tune.py.
explainer:
  allowance: 0.3
  penalty: 0.5
stage2:
  lr: 0.0003
