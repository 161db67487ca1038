# KL divergence in place of the Wasserstein distance.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.ablations.IdeaKL
name: idea_kl
temperature: 1.0
