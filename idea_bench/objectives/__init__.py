"""What a backbone's mask is trained for."""
