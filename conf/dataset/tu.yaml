# A folder or zip in the TU format.
_target_: idea_bench.data.tu.TUFiles
name: tu
path: null
explained_class: null # each graph's predicted class
split_seed: 0
