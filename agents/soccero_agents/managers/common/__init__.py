"""What two or more managers share."""
