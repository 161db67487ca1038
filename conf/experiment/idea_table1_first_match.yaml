title: ROC-AUC of each explainer, under first-match truth
protocol: ${shared.tuned} Only a rule's first match is true, as in the authors' files. ${shared.rows}
paper_table: 1
methods: ${shared.explainers}
seeds: 5
measures: [[roc_auc, roc_auc_first_match|roc_auc, truth=first_match]]
table: ${shared.comparison}
