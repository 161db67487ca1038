# The target's prediction, under the same masking and budget as idea.
defaults:
  - _budget
  - _self_

_target_: idea_bench.objectives.label.Label
name: label_matched
