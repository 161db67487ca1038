"""The models that get explained."""
