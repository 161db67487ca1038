# @package _global_
# Chosen by scripts/tune.py.
stage2:
  keep: 0.75
  lr: 0.005
