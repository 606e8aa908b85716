"""How does an AI assistant use the search engine? Through the Model Context Protocol: see `server`."""
