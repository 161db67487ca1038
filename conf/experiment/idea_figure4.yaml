title: ROC-AUC of IDEA and its ablations
protocol: ${shared.untuned}
methods: [IDEA, IDEA-KL, ID-MSE, ID-InfoNCE, EA, label_matched]
extra: ~tuned
table: {mean: true, compare: [[IDEA, IDEA-KL], [IDEA, ID-MSE], [IDEA, ID-InfoNCE], [IDEA, EA], [IDEA, label_matched]]}
figure: {_target_: idea_bench.reporting.figures.sweeps.bars}
