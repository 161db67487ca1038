defaults:
  - _gnn
  - _self_

name: bgnn_ae
_target_: idea_bench.targets.bgnn_ae.BGNNAE
dropout: 0.1
input_variance: 0.01
