# @package _global_
defaults:
  - _self_
  - /objective: idea

explainer:
  _target_: idea_bench.explainers.pgexplainer.PGExplainer
  name: pgexplainer
  hidden: 64
  reads: ${oc.select:objective.reads,last} # last layer, or all
  sparsity: {size: 0.005, entropy: 0.1}
  temperatures: [5.0, 1.0]

# For objective=label; other objectives bring their own.
stage2:
  masking: message
