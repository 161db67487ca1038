# EU-GNN without the transformation in training.
defaults:
  - eu_gnn
  - _self_

name: eu_gnn_nt
feature_noise: 0.0
