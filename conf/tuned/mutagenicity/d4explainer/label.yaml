# @package _global_
# Chosen by scripts/tune.py.
explainer:
  counterfactual: 0.5
stage2:
  masking: weight
