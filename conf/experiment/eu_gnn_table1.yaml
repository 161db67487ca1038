title: Classification with noise on test atoms
protocol: ${shared.noisy}
paper_table: 1
datasets: ${shared.three}
methods: [GCN, GAT, GIN, Bayesian GCN, BGNN-AE, GDC, EU-GNN, EU-GNN-NV]
extra: ${shared.uncertain}
seeds: 5
measures: ${shared.under_noise}
table: {blocks: [dataset], columns: [setting, metric], compare: [[EU-GNN, the best other], [EU-GNN, GCN]]}
