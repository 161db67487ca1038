title: ROC-AUC with the two stages in turn, and trained jointly
protocol: ${shared.untuned}
paper_table: 8
datasets: ${shared.four}
methods: [IDEA, IDEA-Joint]
extra: ~tuned
table: {mean: true, compare: [[IDEA, IDEA-Joint]]}
