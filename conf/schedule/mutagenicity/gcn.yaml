# @package target.training
# Chosen on the validation part, from rates of 0.004, 0.01 and 0.02 and two longer schedules.
lr: 0.02
