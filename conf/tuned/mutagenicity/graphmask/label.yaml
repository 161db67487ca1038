# @package _global_
# Chosen by scripts/tune.py.
explainer:
  allowance: 0.03
  penalty: 5.0
stage2:
  lr: 0.003
