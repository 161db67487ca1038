# @package _global_
defaults:
  - _self_
  - /objective: idea

explainer:
  _target_: idea_bench.explainers.proxyexplainer.ProxyExplainer
  name: proxyexplainer
  hidden: 64
  reads: ${oc.select:objective.reads,last} # last layer, or all
  sparsity: {size: 0.005, entropy: 0.1}
  temperatures: [5.0, 1.0]
  width: 32
  kl: 0.1
  inner_steps: 1
  inner_lr: 0.01
  warm_up: 100
  max_nodes: 64

# For objective=label; other objectives bring their own.
stage2:
  steps: 200
  batch_size: 32
  masking: weight
