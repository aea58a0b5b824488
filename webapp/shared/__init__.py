"""What two or more features use."""
