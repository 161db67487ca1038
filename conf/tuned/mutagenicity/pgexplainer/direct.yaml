# @package _global_
# Chosen by scripts/tune.py.
explainer:
  reads: all
stage2:
  keep: 0.75
