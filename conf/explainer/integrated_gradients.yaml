# @package _global_
defaults:
  - _self_
  - /objective: label

explainer:
  _target_: idea_bench.explainers.integrated_gradients.IntegratedGradients
  name: integrated_gradients
  steps: 32

stage2:
  masking: message
