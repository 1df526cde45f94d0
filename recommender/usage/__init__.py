"""What the order in which learners open resources says about those resources, and about the learners."""
