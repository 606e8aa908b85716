"""What can a newcomer crawl with no network? A small practice web, served on loopback.

Its sites teach English and art, and have what real ones have: filterable lists, a sitemap, off-topic neighbours,
copies and spam. Read `practice_web` first; `sites` says what each site holds and `pages` turns that into HTML.
"""

from gleanery.demo.hosting import PracticeWeb, practice_web

__all__ = ["PracticeWeb", "practice_web"]
