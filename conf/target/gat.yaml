defaults:
  - _gnn
  - _self_

name: gat
layer: gat
