title: Seconds to train each backbone and explain the test graphs
protocol: Separate, serial runs on one thread, with stage 1 not cached. The target's training is not counted.
paper_table: 7
datasets: ${shared.four}
methods: ${shared.backbones}
extra: stage1.cached=false
serial: true
seeds: 1
measures: [[seconds, seconds.stage1+seconds.stage2+seconds.explain]]
table: {mean: true, lower_is_better: true, digits: 1, compare: "${shared.each_backbone}"}
