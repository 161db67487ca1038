defaults:
  - _gnn
  - _self_

name: gin
layer: gin
