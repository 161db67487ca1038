# @package _global_
stage1: {epochs: 5, lr: 0.005, batch_size: 64, codebook_size: 64, lambda_s: 0.5, lambda_q: 0.1}
stage2: {epochs: 15, lr: 0.001, batch_size: 64}
