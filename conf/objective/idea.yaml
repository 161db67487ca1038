# Wasserstein alignment over the deep prototypes, as docs/idea.md mends it.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.idea.Idea
name: idea
temperature: 1.0
epsilon: 0.1
iterations: 8
