"""What the accounts say."""
