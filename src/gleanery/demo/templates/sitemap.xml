<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  {% for article in articles %}
  <url><loc>{{ origin }}{{ article.path }}</loc><lastmod>{{ article.published }}</lastmod></url>
  {% endfor %}
</urlset>
