# Both stages at once.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.ablations.Joint
name: joint
lambda_sad: 1.0
temperature: 1.0
epsilon: 0.1
iterations: 8
