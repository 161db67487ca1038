title: ROC-AUC under label noise
protocol: ${shared.tuned} A column gives the share of predictions flipped before a method learns from them.
paper_table: 9
datasets: [mutagenicity, benzene]
methods: [GNNExplainer, PGExplainer, IDEA]
vary:
  stage1.label_noise: ["0.00", "0.05", "0.10", "0.15", "0.20", "0.25", "0.30", "0.35", "0.40", "0.45", "0.50"]
table: {blocks: [dataset], columns: [setting], compare: [[IDEA, the best other]]}
