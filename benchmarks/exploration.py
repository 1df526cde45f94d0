"""What DBpedia's discoveries add to five rounds, and what they cost, on the OpenStax sections.

    python -m benchmarks.exploration PACK

All sections are in the catalogue. For each chapter of five sections or more, a simulated learner has saved
one of them, and likes exactly the others.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.live_site import DATA
from benchmarks.offline import set_up_django
from recommender.content.reading import Reader
from recommender.corpus import Post
from recommender.evaluation import tables
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.protocols import EXPLORING
from recommender.evaluation.simulation import Exploring, Simulation, Simulator
from recommender.evaluation.splits import LEAST_POSTS, Split
from recommender.evaluation.trials import Method
from recommender.methods import SHIPPED


def main(folder: Path) -> None:
    from crokodil.laboratory.catalogues import read_catalogue
    from crokodil.laboratory.packs import chosen_pack
    from crokodil.laboratory.reading import PostReader
    from crokodil.laboratory.text_model import text_model

    pack, texts = chosen_pack(folder), read_catalogue(DATA / "openstax" / "sections.jsonl.gz")
    read = PostReader(Reader(text_model(print), pack))
    posts = read([Post(id, None, id, text=f"{text.title}\n{text.text}") for id, text in enumerate(texts)])
    chapters = defaultdict(list)
    for id, text in enumerate(texts):
        chapters[text.record.text("course"), text.record.text("chapter")].append(id)

    random, hidden = Random(0), {}
    for learner, sections in enumerate(own for own in chapters.values() if len(own) >= LEAST_POSTS):
        saved = random.choice(sections)
        posts[saved], hidden[learner] = replace(posts[saved], user=learner), set(sections) - {saved}
    simulator = Simulator(Split(Folksonomy(posts), hidden), reader=read.reader)
    methods: dict[str, Method | Exploring] = {"default": SHIPPED, **EXPLORING}
    results = {
        name: Simulation([simulator.session(user, method) for user in hidden])
        for name, method in methods.items()
    }
    print(f"{len(hidden)} learners")
    print("\n\n".join(map(tables.as_text, [tables.gains(results), *tables.rounds(results)])))


if __name__ == "__main__":
    set_up_django()
    main(Path(sys.argv[1]))
