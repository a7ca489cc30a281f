"""How often the doubts raise a false alarm, and how often they catch a planted fault."""
