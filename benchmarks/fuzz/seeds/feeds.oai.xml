<OAI-PMH><responseDate>2024-05-10T00:30:00Z</responseDate><ListRecords><record><header><identifier>oai:a</identifier><datestamp>2024-01-02</datestamp></header>
<metadata><dc><title>Cells</title><creator>Curie, Marie (1867-1934)</creator><subject>cells</subject><description>a&lt;br&gt;b</description>
<identifier>doi:10.1234/a</identifier></dc></metadata></record><record><header status="deleted"><identifier>oai:b</identifier></header></record>
<resumptionToken>next</resumptionToken></ListRecords></OAI-PMH>
