title: Fidelity+ of each explainer
protocol: ${shared.tuned} ${shared.fidelity} ${shared.rows}
paper_table: 10
methods: ${shared.explainers}
seeds: 5
measures: [[fidelity_plus, fidelity_plus]]
table: ${shared.comparison}
