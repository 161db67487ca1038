title: ROC-AUC by the weights of stage 1's losses
datasets: ${shared.four}
vary:
  stage1.lambda_s: [0.1, 0.5, 1.0, 5.0]
  stage1.lambda_q: [0.1, 0.5, 1.0, 5.0]
table: {rows: setting, mean: true}
figure: {_target_: idea_bench.reporting.figures.sweeps.heat_maps, across: '$\lambda_S$', up: '$\lambda_Q$'}
