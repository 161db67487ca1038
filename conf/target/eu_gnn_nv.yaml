# EU-GNN without the decoder: its GCN, trained directly, with the same noise.
defaults:
  - _gnn
  - _self_

name: eu_gnn_nv
layer: gcn
batch_norm: false
widths: [32, 32, 32]
feature_noise: 0.1
training:
  steps: 1600
  lr: 0.005
  checkpoint: last
