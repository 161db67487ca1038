# Squared error between the two graph representations.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.direct.Direct
name: direct
