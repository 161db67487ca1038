# @package _global_
# What every objective under our size budget shares.
objective:
  reads: all # for backbones that read the target's layers

stage2:
  steps: 300
  lr: 0.003
  batch_size: 48
  masking: ${oc.select:target.masking,mean}
