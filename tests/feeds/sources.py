"""Model-written feeds, sitemaps and repositories, and shortcuts for subscribing to them."""

from crokodil.accounts.models import User
from crokodil.core.jobs import run_unfinished
from crokodil.feeds import subscriptions
from crokodil.feeds.models import Subscription
from tests.enrichment.web_server import Reply

LIST = "/oai?verb=ListRecords&metadataPrefix=oai_dc"
CHANGES = f"{LIST}&from=2024-05-09"


def xml(text, **more):
    return Reply(text.encode() if isinstance(text, str) else text, content_type="text/xml", **more)


def item(name, more=""):
    return f"<item><title>{name}</title><link>https://example.org/{name}</link>{more}</item>"


def rss(*items):
    entries = "".join(each if each.startswith("<") else item(each) for each in items)
    return f'<rss version="2.0"><channel><title>Open Science</title>{entries}</channel></rss>'


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Notes</title><entry>{entry}</entry></feed>'


def sitemap(*urls, root="urlset", tag="url"):
    listed = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</{root}>'


def index(*urls):
    return sitemap(*urls, root="sitemapindex", tag="sitemap")


def oai(body):
    return (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
        f"<responseDate>2024-05-10T00:30:00Z</responseDate>{body}</OAI-PMH>"
    )


def oai_error(code):
    return oai(f'<error code="{code}">No.</error>')


def record(name, fields=None):
    fields = fields or [("title", name), ("identifier", f"https://example.org/{name}")]
    return (
        f"<record><header><identifier>oai:x:{name}</identifier><datestamp>2024-01-02</datestamp></header>"
        '<metadata><o:dc xmlns:o="http://www.openarchives.org/OAI/2.0/oai_dc/" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/">'
        + "".join(f"<dc:{field}>{value}</dc:{field}>" for field, value in fields)
        + "</o:dc></metadata></record>"
    )


def deleted(name):
    return f'<record><header status="deleted"><identifier>oai:x:{name}</identifier></header></record>'


def records(*listed, token=""):
    body = "".join(each if each.startswith("<") else record(each) for each in listed)
    return oai(f"<ListRecords>{body}<resumptionToken>{token}</resumptionToken></ListRecords>")


def repository(server, *first_page, path=LIST):
    server.serve(
        "/oai?verb=Identify", xml(oai("<Identify><repositoryName>Archive</repositoryName></Identify>"))
    )
    server.serve(path, *first_page)
    return server.serve("/oai", xml(oai_error("badVerb")))


def subscribe(address, **options):
    subscription = Subscription(address=address, **options)
    subscriptions.save_subscription(subscription)
    return worked_off(subscription)


def check(subscription):
    subscriptions.check_now(Subscription.objects.filter(pk=subscription.pk))
    return worked_off(subscription)


def worked_off(subscription):
    while run_unfinished(Subscription) or subscriptions.start_due():
        pass
    subscription.refresh_from_db()
    return subscription


def catalogue():
    return User.objects.catalogue().posts.public()


def titles():
    return sorted(catalogue().values_list("title", flat=True))
