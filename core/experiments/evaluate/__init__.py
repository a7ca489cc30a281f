"""`evaluate` estimates one model's score by several resampling methods. It is the Compare page."""
