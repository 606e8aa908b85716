<?xml version="1.0" encoding="UTF-8"?>
{% set narrowings = labels.narrowings(search) %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title>{{ look.title }}: {{ search.q or "new pages" }}{% if narrowings %} ({{ narrowings | join(", ") }}){% endif %}</title>
  <author><name>{{ look.title }}</name></author>
  <updated>{{ (updated | moment).isoformat() }}</updated>
  {% for relation, href in relations.items() %}
  <link rel="{{ relation }}" href="{{ href }}"/>
  {% endfor %}
  <link rel="alternate" type="text/html" href="{{ full_base }}{{ links.changed(search) }}"/>
  {% for hit in hits %}
  <entry>
    <id>{{ hit.url }}</id>
    <title>{{ hit.title or hit.url | address }}</title>
    <link href="{{ reachable(hit.url) }}"/>
    <updated>{{ (hit.changed_at | moment).isoformat() }}</updated>
    {% if hit.date %}
    <published>{{ (hit.date ~ "-01-01")[:10] }}T00:00:00Z</published>
    {% endif %}
    {# The snippet is HTML, which Atom carries escaped once more. #}
    <summary type="html">{{ hit.snippet }}</summary>
  </entry>
  {% endfor %}
</feed>
