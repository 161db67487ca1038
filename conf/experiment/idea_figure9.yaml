title: Explanations side by side, on alkane
datasets: [alkane]
methods: ${shared.shown}
seeds: 1
probe: examples
figure: {_target_: idea_bench.reporting.figures.examples.explanations}
