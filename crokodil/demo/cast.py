"""Who and what is in the demo. The people are invented, and the texts are model-written."""

from dataclasses import dataclass

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

CLASS_NAME = "Class 9b"


@dataclass(frozen=True)
class Person:
    username: str
    name: str
    offered_as: Promise | None = None
    """How the sign-in page describes the account, if it offers it."""


TEACHER = Person("okafor", "Ms Okafor", _("Teaches the class"))
LEARNERS = (
    Person("ana", "Ana", _("Studies cells and photosynthesis")),
    Person("ben", "Ben", _("Works on volcanoes and codes in Python")),
    Person("chloe", "Chloe", _("Researches two revolutions")),
    Person("noor", "Noor", _("New to the class, with nothing saved")),
    Person("dev", "Dev"),
    Person("emil", "Emil"),
    Person("farah", "Farah"),
    Person("goran", "Goran"),
    Person("hana", "Hana"),
    Person("ivo", "Ivo"),
)
NEWCOMER = "noor"
OFFERED = tuple(person for person in (*LEARNERS, TEACHER) if person.offered_as)
FRIENDS = (("ana", "ben"), ("ana", "chloe"), ("ben", "goran"), ("chloe", "hana"), ("dev", "emil"))

TEAMS = {  # The groups into which the class is split.
    "Life science team": ("ana", "dev", "farah", "ivo"),
    "Earth and space team": ("ben", "emil", "goran"),
    "History team": ("chloe", "hana", "goran"),
}


@dataclass(frozen=True)
class Goal:
    """An activity, with the starter links filed in it: who saved each, its tag, and their note.

    A link is the first one with that tag that the activity does not hold yet.
    """

    by: str
    path: tuple[str, ...]
    description: str = ""
    saves: tuple[tuple[str, str, str], ...] = ()
    done: bool = False
    weeks_ago: int = 0
    """When its links were saved. The class has moved on from week to week, so its latest tags are rising."""


GOALS = (
    Goal(
        "okafor",
        (CLASS_NAME, "Climate change"),
        "Our project for this term. What is the evidence, what are the causes, and what can be done?",
        (("okafor", "climate records", "Start here. Note which measurements each claim rests on."),),
        weeks_ago=2,
    ),
    Goal(
        "okafor",
        (CLASS_NAME, "Climate change", "Greenhouse gases"),
        "Which gases trap heat, and where do they come from?",
        (
            ("okafor", "greenhouse gases", "Read this before Thursday."),
            ("emil", "greenhouse gases", "The zigzag in the curve is the seasons."),
            ("hana", "greenhouse gases", ""),
            ("ana", "carbon cycle", "Ties in with our photosynthesis work."),
        ),
    ),
    Goal(
        "okafor",
        (CLASS_NAME, "Climate change", "Rising seas"),
        "Why is the sea level rising, and who is affected?",
        (
            ("farah", "sea level", ""),
            ("goran", "oceans", "I had not known that the sea is getting more acidic."),
        ),
        weeks_ago=1,
    ),
    Goal("okafor", (CLASS_NAME, "Climate change", "Climate policy"), "What have countries agreed to do?"),
    Goal(
        "okafor",
        (CLASS_NAME, "Probability"),
        "Revision for the test.",
        (("okafor", "probability", ""), ("hana", "probability", "This made it click for me.")),
        done=True,
        weeks_ago=3,
    ),
    Goal(
        "ana",
        ("Life science team", "Cells"),
        "What is inside a cell, and what does each part do?",
        (("dev", "organelles", "Good overview for the poster."), ("farah", "cell membrane", "")),
    ),
    Goal(
        "ana",
        ("Life science team", "Cells", "Cell division"),
        "Compare mitosis and meiosis.",
        (
            ("ana", "mitosis", "The four phases, with pictures."),
            ("dev", "mitosis", "Explains the checkpoints."),
        ),
    ),
    Goal(
        "farah",
        ("Life science team", "Photosynthesis"),
        "How do plants turn light into sugar?",
        (("ana", "photosynthesis", "Has the equation that we need."), ("farah", "photosynthesis", "")),
    ),
    Goal(
        "ben",
        ("Earth and space team", "Volcanoes"),
        "Why do some volcanoes explode while others flow?",
        (
            ("ben", "volcanoes", "Use this for the types."),
            ("emil", "volcanoes", ""),
            ("goran", "plate tectonics", ""),
        ),
    ),
    Goal(
        "emil",
        ("Earth and space team", "Earthquakes"),
        "How are earthquakes measured?",
        (
            ("emil", "earthquakes", ""),
            ("ben", "plate tectonics", "The same plates explain both of our topics."),
        ),
    ),
    Goal(
        "chloe",
        ("History team", "The French Revolution"),
        "Causes, turning points, and the Terror.",
        (("chloe", "revolution", "Our timeline can follow this."), ("hana", "revolution", "")),
    ),
    Goal(
        "hana",
        ("History team", "The Industrial Revolution"),
        "How did factories and steam change everyday life?",
        (
            ("chloe", "factories", ""),
            ("goran", "factories", "Check the dates against the book."),
        ),
    ),
    Goal(
        "ben",
        ("Learn Python",),
        "My own project: a quiz game by the summer.",
        (("ben", "python", "Got as far as loops."), ("ben", "python", "")),
    ),
    Goal(
        "ana",
        ("Evolution essay",),
        "Due after the holidays.",
        (("ana", "natural selection", "For the opening."),),
    ),
)

TARGETS = {
    "Greenhouse gases": ("Explain how three gases trap heat, and name a source of each.", 6, 1),
    "Climate policy": ("Find one promise that a country has made, and whether it was kept.", 2, 1),
    "Cell division": ("Tell mitosis from meiosis by their phases and their chromosomes.", 9, 2),
}
"""By activity: its goal, in how many days it is due, and how many links each learner should file."""
COMMENTS = {
    ("emil", "Greenhouse gases"): "Well spotted. Why would the seasons show in it?",
    ("ana", "Cell division"): "A good find. Can you add one on meiosis?",
}

_CLIMATE = ("Climate change", "Greenhouse gases")
READING = {
    "ana": (0, (*_CLIMATE, "Cells", "Cells", "Photosynthesis")),
    "dev": (0, (*_CLIMATE, "Cells", "Cells", "Photosynthesis")),
    "farah": (0, (*_CLIMATE, "Cells", "Cells", "Photosynthesis")),
    "ivo": (11, (*_CLIMATE, "Cells")),
    "ben": (0, (*_CLIMATE, "Volcanoes", "Volcanoes", "Earthquakes")),
    "emil": (0, (*_CLIMATE, "Volcanoes", "Volcanoes", "Earthquakes")),
    "goran": (0, (*_CLIMATE, "Volcanoes", "Earthquakes", "The Industrial Revolution")),
    "chloe": (0, (*_CLIMATE, "The French Revolution", "The Industrial Revolution", "Probability")),
    "hana": (0, (*_CLIMATE, "The French Revolution", "The Industrial Revolution", "Probability")),
}
"""By learner: for how many days they have been away, and the activities in which they read."""
SITTINGS: tuple[tuple[str, int, str, tuple[str | int, ...]], ...] = (
    ("ben", 2700, "Earthquakes", ("tsunami warning systems", 0)),
    ("emil", 1300, "Earthquakes", (0, "tsunami warning")),
    ("goran", 1250, "Earthquakes", ("how do tsunami warnings work", "tsunami warning")),
    ("farah", 7000, "Rising seas", ("melting glaciers",)),
    ("ana", 5600, "Rising seas", ("melting glaciers", 0)),
    ("chloe", 4200, "The French Revolution", ("guillotine", "bread prices 1789")),
    ("dev", 100, "Cell division", ("why do we get old", "ageing skin", 0, "living for ever")),
    ("chloe", 110, "Rising seas", (1, 0, 1)),
    ("hana", 105, "Rising seas", (1, 0, "flood map of our town")),
    ("farah", 95, "Rising seas", (1, 0, 1)),
)
"""Who, how many minutes ago, where, and what: a search, or the number of a link there that they opened."""
