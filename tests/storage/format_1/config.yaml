format_version: 1
stage1:
  steps: 10
  epochs: null
  lr: 0.01
  batch_size: 64
  codebook_size: 8
  lambda_s: 1.0
  lambda_q: 1.0
  label_noise: 0.0
  cached: true
stage2:
  steps: 10
  epochs: null
  lr: 0.003
  batch_size: 48
  masking: weight
  keep: 0.75
uncertainty:
  model_draws: 10
  data_draws: 8
  noise: 0.01
  walk_length: 4
  score: plain
  name: none
evaluation:
  part: test
  size: 0.3
  sizes: []
  robust_samples: 1
  sanity_check: false
  noisy_nodes: []
  noise: 1.0
tracker: none
seed: 0
device: cpu
threads: 1
out: f1
overwrite: true
report: false
dataset:
  _target_: idea_bench.data.smiles.MoleculeFile
  name: smiles
  path: molecules.csv
  label: active
  rule: null
  smiles_column: null
  id_column: null
  sheet: null
  features: atoms
  explained_class: null
  split: random
  shares:
  - 0.7
  - 0.1
  - 0.2
  split_seed: 0
target:
  _target_: idea_bench.targets.gnn.GNN
  widths:
  - 8
  - 8
  feature_noise: 0.0
  training:
    steps: 120
    max_epochs: 100
    epochs: null
    lr: 0.01
    batch_size: 64
    balance: 0.25
  name: gcn
  layer: gcn
  masking: weight
explainer:
  _target_: idea_bench.explainers.pgexplainer.PGExplainer
  name: pgexplainer
  hidden: 8
  reads: all
  sparsity:
    size: 0.005
    entropy: 0.1
  temperatures:
  - 5.0
  - 1.0
objective:
  reads: all
  _target_: idea_bench.objectives.idea.Idea
  name: idea
  temperature: 1.0
  epsilon: 0.1
  iterations: 8
