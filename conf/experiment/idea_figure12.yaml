title: Cosine similarity of the deep codewords
seeds: 1
probe: codebooks
figure: {_target_: idea_bench.reporting.figures.codebooks.similarity}
