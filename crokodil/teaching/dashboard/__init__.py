"""What a ledger says, as tables. A page and its CSV file are made from the same one."""
