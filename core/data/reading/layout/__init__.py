"""Find where the table lies among the titles, notes and totals around it."""
