defaults:
  - _gnn
  - _self_

name: eu_gnn
_target_: idea_bench.targets.eu_gnn.EUGNN
widths: [32, 32, 32]
feature_noise: 0.1
latent: 64
draws: 4
gamma: 0.01
training:
  steps: 1600
  lr: 0.001
  checkpoint: last
