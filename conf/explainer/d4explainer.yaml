# @package _global_
defaults:
  - _self_
  - /objective: label

explainer:
  _target_: idea_bench.explainers.d4explainer.D4Explainer
  name: d4explainer
  width: 16
  depth: 3
  train_levels: 2
  levels: 10
  counterfactual: 0.5
  max_nodes: 60

stage2:
  steps: 800
  batch_size: 8
  masking: weight
