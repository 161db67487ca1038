title: ROC-AUC of four backbones, with their own objective and with IDEA's
paper_table: 3
methods: ${shared.backbones}
seeds: 5
table: {mean: true, compare: "${shared.each_backbone}"}
