# alpha of idea, and the rest of label_matched.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.ablations.Mix
name: mix
alpha: 0.5
temperature: 1.0
epsilon: 0.1
iterations: 8
