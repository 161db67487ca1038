# @package _global_
# Chosen by scripts/tune.py.
stage2:
  masking: message
