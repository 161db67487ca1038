# @package _global_
defaults:
  - _self_
  - /objective: idea

explainer:
  _target_: idea_bench.explainers.vinfor.VInFoR
  name: vinfor
  hidden: 64
  latent: 16
  beta: 1.0
  prior: 0.5
  warm_up: 100

# For objective=label; other objectives bring their own.
stage2:
  lr: 0.001
  masking: message
