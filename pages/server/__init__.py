"""What a server with many visitors needs around the pages: cookies, memory, uploads and downloads."""
