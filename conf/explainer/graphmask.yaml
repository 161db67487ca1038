# @package _global_
defaults:
  - _self_
  - /objective: label

explainer:
  _target_: idea_bench.explainers.graphmask.GraphMask
  name: graphmask
  hidden: 32
  penalty: 5.0
  allowance: 0.03

stage2:
  lr: 0.003
  batch_size: 32
