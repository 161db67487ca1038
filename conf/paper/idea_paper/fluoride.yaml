# @package _global_
stage1: {epochs: 5, lr: 0.0005, batch_size: 32, codebook_size: 32, lambda_s: 0.1, lambda_q: 0.5}
stage2: {epochs: 10, lr: 0.001, batch_size: 32}
