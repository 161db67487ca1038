title: ROC-AUC of each explainer
protocol: ${shared.tuned} Every match of a rule is true. ${shared.rows}
paper_table: 1
methods: ${shared.explainers}
seeds: 5
measures: [[roc_auc, roc_auc]]
table: ${shared.comparison}
