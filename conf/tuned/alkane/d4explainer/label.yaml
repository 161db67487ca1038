# @package _global_
# Chosen by scripts/tune.py.
explainer:
  counterfactual: 2.0
stage2:
  masking: mean
