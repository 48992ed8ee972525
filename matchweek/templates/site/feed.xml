<?xml version="1.0" encoding="utf-8"?>
{% set base = contents.url ~ "/" if contents.url else "" %}
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
  <title>Matchweek{{ " demo (invented leagues)" if contents.invented }}</title>
  <subtitle>Football ratings and forecasts, once a week</subtitle>
  <id>{{ urn("feed", first|map(attribute="published_at")|join) }}</id>
  <updated>{{ (issues[0].published_at if issues else contents.now).isoformat(timespec="seconds") }}</updated>
  <author><name>Matchweek</name></author>
  {% if contents.credits %}
  <rights>{{ contents.credits|map(attribute="text")|join(". ") }}</rights>
  {% endif %}
  <link rel="self" href="{{ base }}feed.xml"/>
  <link rel="alternate" type="text/html" href="{{ base }}index.html"/>
  {% for issue in issues %}
  <entry>
    <title>{{ issue.headline }}</title>
    <id>{{ urn("issue", issue.published_at) }}</id>
    <updated>{{ issue.published_at.isoformat(timespec="seconds") }}</updated>
    <link rel="alternate" type="text/html" href="{{ base }}{{ issue.page }}"/>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{% for line in issue.summary.splitlines() %}<p>{{ line }}</p>{% endfor %}</div></content>
  </entry>
  {% endfor %}
</feed>
