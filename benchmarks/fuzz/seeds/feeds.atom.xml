<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://example.org/"><title>Notes</title><entry><id>urn:a</id><title type="html">Lava</title>
<link href="b"/><author><name>Kim</name></author><updated>2024-03-31T14:05:00Z</updated><category term="rock"/>
<content type="xhtml"><div>Hot <b>rock</b></div></content></entry></feed>
