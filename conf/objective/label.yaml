# The method's own loss, masking and regularisers.
_target_: null
name: label
