title: Explanations side by side, on fluoride
datasets: [fluoride]
methods: ${shared.shown}
seeds: 1
probe: examples
figure: {_target_: idea_bench.reporting.figures.examples.explanations}
