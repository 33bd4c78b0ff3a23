"""What people's comments say of a pin."""
