# @package _global_
stage1: {epochs: 15, lr: 0.001, batch_size: 20, codebook_size: 48, lambda_s: 1.0, lambda_q: 1.0}
stage2: {epochs: 10, lr: 0.0001, batch_size: 20}
