title: ROC-AUC by codebook size
vary:
  stage1.codebook_size: [4, 8, 16, 32, 48, 64]
table: {rows: setting, mean: true}
figure: {_target_: idea_bench.reporting.figures.sweeps.lines, label: Codebook size}
