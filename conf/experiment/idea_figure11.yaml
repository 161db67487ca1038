title: ROC-AUC by the weight of IDEA's objective, against the label's
protocol: ${shared.untuned}
methods: [Mix]
vary:
  objective.alpha: [0.0, 0.3, 0.5, 0.7, 1.0]
table: {rows: setting, mean: true}
figure: {_target_: idea_bench.reporting.figures.sweeps.lines, label: 'Weight of IDEA, $\alpha$'}
