title: Our settings for IDEA
protocol: masking, reads and keep were chosen in 8 validation trials. The rest are the defaults.
paper_table: 6
seeds: 1
measures:
  - [stage1.steps, settings.stage1.steps]
  - [stage1.lr, settings.stage1.lr]
  - [stage1.codebook_size, settings.stage1.codebook_size]
  - [stage1.lambda_s, settings.stage1.lambda_s]
  - [stage1.lambda_q, settings.stage1.lambda_q]
  - [stage2.steps, settings.stage2.steps]
  - [stage2.lr, settings.stage2.lr]
  - [stage2.batch_size, settings.stage2.batch_size]
  - [stage2.masking, settings.stage2.masking]
  - [stage2.keep, settings.stage2.keep]
  - [explainer.reads, settings.explainer.reads]
table: {rows: metric}
