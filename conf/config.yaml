defaults:
  - _self_
  - dataset: nci
  - target: gcn
  - explainer: pgexplainer # each explainer brings its default objective
  - uncertainty: none
  - optional schedule: ${dataset}/${target}
  - optional paper: ${objective}/${dataset}
  - optional tuned: ${dataset}/${explainer}/${objective}

stage1: # IDEA's tokenizer
  steps: 100 # updates, whatever the size of the data
  epochs: null # if given, this replaces steps
  lr: 0.01
  batch_size: 64
  codebook_size: 32
  lambda_s: 1.0
  lambda_q: 1.0
  label_noise: 0.0 # share of predictions flipped before any method learns from them
  cached: true # false trains it anew, for timing

stage2: # the explainer; its own file and the objective's set these in turn
  steps: 300
  epochs: null
  lr: 0.003
  batch_size: 48
  masking: mean # or message, or weight
  keep: 0.75 # share of edges that the size budget aims at

uncertainty:
  model_draws: 10
  data_draws: 8
  noise: 0.1 # standard deviation added to node features
  walk_length: 4
  score: mean # the explanation is the mean over the draws, or the plain one

evaluation:
  part: test # validation, for making any choice
  size: 0.3 # share of a graph's edges that counts as its explanation
  sizes: [0.1, 0.5, 0.7] # further sizes for the fidelity curve
  robust_samples: null # for each graph; null gives 2,000 in all, and at most 50 each
  sanity_check: false # also explain a target with random weights
  noisy_nodes: [] # shares of test nodes to add noise to, such as [0.05,0.1]
  noise: 1.0 # its standard deviation

tracker: none # or wandb
seed: 0
device: auto
threads: 1 # these models are too small to gain from more; run jobs side by side instead
out: null # a dated folder under outputs/
overwrite: false
report: true

hydra:
  output_subdir: null
