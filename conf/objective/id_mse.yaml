# Squared error against the purified representation.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.ablations.IdMSE
name: id_mse
