"""`seasift select`: which frames go to the annotators, and an account of those that do not."""
