# Generated; each graph is explained for its predicted class.
_target_: idea_bench.data.ba2motifs.BA2Motifs
name: ba2motifs
explained_class: predicted
split_seed: 0
