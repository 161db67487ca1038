title: Precision of each explainer
protocol: ${shared.tuned} k is a graph's number of true edges. ${shared.rows}
paper_table: 2
methods: ${shared.explainers}
seeds: 5
measures: [[precision, precision]]
table: ${shared.comparison}
