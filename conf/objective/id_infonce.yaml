# InfoNCE against the purified representations.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.ablations.IdInfoNCE
name: id_infonce
temperature: 0.1
