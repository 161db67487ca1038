# @package _global_
# Eq. 8-13 to the letter. conf/paper/ adds the settings of Table 6 and Appendix C.1.
objective:
  _target_: idea_bench.objectives.idea.IdeaPaper
  name: idea_paper
  temperature: 1.0
  epsilon: 0.1

stage2:
  masking: message
