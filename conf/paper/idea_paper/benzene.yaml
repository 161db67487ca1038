# @package _global_
stage1: {epochs: 10, lr: 0.01, batch_size: 64, codebook_size: 32, lambda_s: 1.0, lambda_q: 1.0}
stage2: {epochs: 10, lr: 0.0005, batch_size: 64}
