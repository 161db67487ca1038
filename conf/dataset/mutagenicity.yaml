# Kazius et al., 2005. This is not MUTAG.
_target_: idea_bench.data.tu.Mutagenicity
name: mutagenicity
download: Mutagenicity.zip
explained_class: mutagen
split_seed: 0
