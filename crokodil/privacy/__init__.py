"""What people can do about their own data: take it, erase it, and block somebody."""
