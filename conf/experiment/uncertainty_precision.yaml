title: Precision of IDEA's selected bonds, as the least certain are set aside
protocol: Test part. ${shared.bonds} A column gives the share set aside.
extra: uncertainty=measurement
measures:
  - [variance, precision_by_variance@0.0, set_aside=0.0]
  - [variance, precision_by_variance@0.1, set_aside=0.1]
  - [variance, precision_by_variance@0.25, set_aside=0.25]
  - [variance, precision_by_variance@0.5, set_aside=0.5]
  - [doubt, precision_by_doubt@0.0, set_aside=0.0]
  - [doubt, precision_by_doubt@0.1, set_aside=0.1]
  - [doubt, precision_by_doubt@0.25, set_aside=0.25]
  - [doubt, precision_by_doubt@0.5, set_aside=0.5]
  - [closeness, precision_by_closeness@0.0, set_aside=0.0]
  - [closeness, precision_by_closeness@0.1, set_aside=0.1]
  - [closeness, precision_by_closeness@0.25, set_aside=0.25]
  - [closeness, precision_by_closeness@0.5, set_aside=0.5]
table: {rows: metric, blocks: [dataset], columns: [setting]}
