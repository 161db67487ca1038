# @package _global_
# What every objective under our size budget shares.
objective:
  reads: all # for backbones that read the target's layers

stage2:
  steps: 300
  lr: 0.003
  batch_size: 48
  masking: ${oc.select:target.masking,mean}

# A scorer that was fitted to clean graphs ranks noisy ones worse, and small noise marks its mistakes better.
uncertainty:
  noise: 0.01
  score: plain
