title: EU-GNN without the transformation (NT) and without the decoder (NV)
protocol: ${shared.noisy}
paper_table: 3
datasets: ${shared.three}
methods: [EU-GNN, EU-GNN-NT, EU-GNN-NV]
extra: ${shared.uncertain}
seeds: 5
measures: ${shared.under_noise}
table: {blocks: [dataset], columns: [setting, metric], compare: [[EU-GNN, EU-GNN-NT], [EU-GNN, EU-GNN-NV]]}
