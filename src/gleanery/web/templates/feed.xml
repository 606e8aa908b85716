<?xml version="1.0" encoding="UTF-8"?>
{% set query_string = links.changed(search)[1:] %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ full_base }}/feed{{ query_string }}</id>
  <title>{{ title }}: {{ search.q or "new pages" }}</title>
  <author><name>{{ title }}</name></author>
  <updated>{{ (updated | moment).isoformat() }}</updated>
  <link rel="self" href="{{ full_base }}/feed{{ query_string }}"/>
  <link rel="alternate" type="text/html" href="{{ full_base }}/{{ query_string }}"/>
  {% for hit in hits %}
  <entry>
    <id>{{ hit.url }}</id>
    <title>{{ hit.title or hit.url | address }}</title>
    <link href="{{ hit.url }}"/>
    <updated>{{ (hit.changed_at | moment).isoformat() }}</updated>
    {# The snippet is HTML, which Atom carries escaped once more. #}
    <summary type="html">{{ hit.snippet }}</summary>
  </entry>
  {% endfor %}
</feed>
