"""Records of the two passes, and the tables and sums over paths made from them."""
