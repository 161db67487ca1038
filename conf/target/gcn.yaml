defaults:
  - _gnn
  - _self_

name: gcn
layer: gcn
masking: weight # the rule that budgeted objectives use on this target; mean where none is given
