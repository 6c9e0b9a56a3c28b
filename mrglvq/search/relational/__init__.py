"""Choosing prototypes for the relational rule, and weighing them."""
