<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0"><channel><title>Science</title><item><title>Cells &amp; walls</title><link>/a</link><guid>a</guid>
<description><![CDATA[<p>How it divides</p>]]></description><category>cells; lava</category>
<pubDate>Sun, 31 Mar 2024 14:05:00 +0100</pubDate><enclosure url="https://example.org/a.mp3"/></item></channel></rss>
