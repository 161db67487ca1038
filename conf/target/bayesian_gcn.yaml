defaults:
  - _gnn
  - _self_

name: bayesian_gcn
_target_: idea_bench.targets.bayesian_gcn.BayesianGCN
dropout: 0.5
vae_steps: 200
