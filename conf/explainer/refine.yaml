# @package _global_
defaults:
  - _self_
  - /objective: idea

explainer:
  _target_: idea_bench.explainers.refine.ReFine
  name: refine
  width: 50
  ratio: 0.4
  contrast: 0.02 # the published 5, over the published batch of 256
  sparsity: {size: 0.0001, entropy: 0.01}
  tune_steps: 20
  tune_lr: 0.0001

# For objective=label; other objectives bring their own.
stage2:
  lr: 0.001
  masking: message
