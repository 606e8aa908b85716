<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ title[:16] }}</ShortName>
  <Description>Search {{ title }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ request.base_url }}static/icon.svg</Image>
  <Url type="text/html" template="{{ request.base_url }}?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ request.base_url }}feed?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" template="{{ request.base_url }}opensearch/suggest?q={searchTerms}"/>
</OpenSearchDescription>
