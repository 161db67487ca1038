_target_: idea_bench.targets.gnn.GNN
widths: [64, 64, 64]
feature_noise: 0.0
training:
  steps: 3000
  max_epochs: 100
  epochs: null # if given, this replaces both
  lr: 0.01
  batch_size: 64
  balance: 0.25 # 0 leaves the classes' weights as they are, and 1 evens them out
