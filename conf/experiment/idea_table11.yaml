title: One minus Fidelity- of each explainer
protocol: ${shared.tuned} ${shared.fidelity} ${shared.rows}
paper_table: 11
methods: ${shared.explainers}
seeds: 5
measures: [[one_minus_fidelity_minus, 1-fidelity_minus]]
table: ${shared.comparison}
