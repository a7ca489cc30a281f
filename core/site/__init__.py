"""The lessons as a static site: their scenes computed ahead, and the player that shows them."""
