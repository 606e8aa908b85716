"""Gleanery: a topic and a few URLs in, a fast faceted search engine out."""
