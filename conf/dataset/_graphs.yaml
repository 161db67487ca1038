# A list of PyG Data, given to idea_bench.run(graphs=...).
_target_: idea_bench.data.pyg.DataList
name: graphs
explained_class: null
split_seed: 0
