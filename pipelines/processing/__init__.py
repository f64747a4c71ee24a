"""`seasift run`: plan what is left to do, share it among workers, and publish their rows."""
