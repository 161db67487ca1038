defaults:
  - _gnn
  - _self_

name: gdc
_target_: idea_bench.targets.gdc.GDC
blocks: 2
decay: 0.005
