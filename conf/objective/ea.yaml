# Without stage 1.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.ablations.EA
name: ea
temperature: 1.0
epsilon: 0.1
iterations: 8
