"""A server with many visitors needs these around its pages: cookies, memory, uploads and downloads."""
