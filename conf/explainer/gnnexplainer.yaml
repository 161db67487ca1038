# @package _global_
defaults:
  - _self_
  - /objective: label

explainer:
  _target_: idea_bench.explainers.gnnexplainer.GNNExplainer
  name: gnnexplainer
  steps: 100
  lr: 0.01
  sparsity: {size: 0.005, entropy: 1.0}

stage2:
  masking: message
