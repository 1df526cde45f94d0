"""Building a knowledge pack from a MediaWiki dump. See docs/pack.md."""

from recommender.knowledge.building.build import VECTOR_METHODS, build_pack
from recommender.knowledge.building.dump import Page, Source, Wiki

__all__ = ["VECTOR_METHODS", "Page", "Source", "Wiki", "build_pack"]
