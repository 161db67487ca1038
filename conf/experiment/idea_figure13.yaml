title: Assignments to codewords, by class
datasets: [benzene, ba2motifs]
seeds: 1
probe: codebooks
figure: {_target_: idea_bench.reporting.figures.codebooks.assignments}
