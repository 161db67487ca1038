title: t-SNE of the codewords, before and after stage 1
datasets: [mutagenicity, benzene]
seeds: 1
probe: codebooks
figure: {_target_: idea_bench.reporting.figures.codebooks.tsne}
