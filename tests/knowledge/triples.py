"""Small graphs in DBpedia's vocabulary, written by title."""

from pyoxigraph import Literal, NamedNode, Quad, Store

from recommender.knowledge.features import COMMENT, DBO, LABEL, LINK, SUBJECT, Feature
from recommender.knowledge.titles import Edition


def category(name, edition=Edition()):  # noqa: B008
    return Feature(SUBJECT, edition.iri(f"Category:{name}"))


class Triples:
    def __init__(self, edition=Edition()):  # noqa: B008
        self.edition, self.quads = edition, []

    def add(self, title, predicate, term):
        self.quads.append(Quad(NamedNode(self.edition.iri(title)), NamedNode(predicate), term))
        return self

    def article(self, title, *, categories=(), links=(), summary="", **relations):
        """Each further keyword is a dbo: predicate, with the title that it leads to."""
        self.add(title, LABEL, Literal(title, language=self.edition.language))
        if summary:
            self.add(title, COMMENT, Literal(summary, language=self.edition.language))
        for name in categories:
            self.add(title, SUBJECT, NamedNode(category(name, self.edition).object))
        for other in links:
            self.add(title, LINK, NamedNode(self.edition.iri(other)))
        for name, other in relations.items():
            self.add(title, DBO + name, NamedNode(self.edition.iri(other)))
        return self

    def store(self):
        store = Store()
        store.extend(self.quads)
        return store
