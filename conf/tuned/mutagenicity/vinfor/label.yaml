# @package _global_
# Chosen by scripts/tune.py.
explainer:
  prior: 0.5
stage2:
  lr: 0.001
  masking: message
