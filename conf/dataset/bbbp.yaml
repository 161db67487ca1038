# Blood-brain barrier penetration (Martins et al., 2012), with the masks of Gao et al., 2021.
_target_: idea_bench.data.bbbp.BBBP
name: bbbp
download: BBBP.csv
label: p_np
features: atoms
explained_class: 1
split: scaffold
shares: [0.8, 0.1, 0.1]
split_seed: 0
