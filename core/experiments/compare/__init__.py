"""`compare` scores several models on identical splits. It is the Models page."""
