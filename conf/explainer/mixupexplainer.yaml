# @package _global_
defaults:
  - _self_
  - /objective: label

explainer:
  _target_: idea_bench.explainers.mixupexplainer.MixupExplainer
  name: mixupexplainer
  hidden: 64
  reads: last
  sparsity: {size: 0.005, entropy: 0.1}
  temperatures: [5.0, 1.0]
  cross_edges: 5.0

stage2:
  batch_size: 32
  masking: weight
