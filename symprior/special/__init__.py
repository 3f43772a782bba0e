"""What is known of each function that a formula can hold."""
