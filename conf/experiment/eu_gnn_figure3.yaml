title: Explanations and their uncertainty, beside people's masks
datasets: [bbbp]
methods: [EU-GNN]
extra: ${shared.uncertain}
seeds: 1
probe: examples
figure: {_target_: idea_bench.reporting.figures.examples.uncertainty}
