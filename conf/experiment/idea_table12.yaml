title: Harmonic mean of the two fidelities
protocol: ${shared.tuned} ${shared.fidelity} ${shared.rows}
paper_table: 12
methods: ${shared.explainers}
seeds: 5
measures: [[harmonic_mean, harmonic_mean]]
table: ${shared.comparison}
