title: The data sets, and their targets' accuracy
protocol: Accuracy is on the test part. alkane and fluoride keep their published names, and carry each other's rules.
paper_table: 5
methods: [GCN]
names: {GCN: explainer=degree}
seeds: 5
measures:
  - [graphs, data_graphs]
  - [mean_nodes, data_mean_nodes]
  - [mean_directed_edges, data_mean_directed_edges]
  - [features, data_features]
  - [scored_test_graphs, n_scored]
  - [accuracy, target_accuracy]
table: {rows: metric}
