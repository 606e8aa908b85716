<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ look.title[:16] }}</ShortName>
  <Description>Search {{ look.title }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ full_base }}/static/icon.svg</Image>
  <Url type="text/html" template="{{ full_base }}/?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ full_base }}/feed?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" template="{{ full_base }}/opensearch/suggest?q={searchTerms}"/>
</OpenSearchDescription>
