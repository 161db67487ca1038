title: AUROC in finding the bonds that IDEA gets wrong
protocol: ${shared.bonds}
extra: uncertainty=measurement
vary:
  evaluation.part: [validation, test]
measures:
  - [variance, wrong_bond_variance]
  - [relative_variance, wrong_bond_relative_variance]
  - [doubt, wrong_bond_doubt]
  - [closeness, wrong_bond_closeness]
  - [rank_closeness, wrong_bond_rank_closeness]
table: {rows: metric, blocks: [setting], mean: true, compare: [[doubt, closeness], [doubt, rank_closeness]]}
