"""Statements in the form in which Moodle's logstore_xapi sends them."""

import uuid

SITE = "https://moodle.example.edu"
GEOLOGY, DRAMA = (f"{SITE}/course/view.php?id={number}" for number in (3, 4))
VIEWED, CREATED = "http://id.tincanapi.com/verb/viewed", "http://activitystrea.ms/create"
_COURSES = {GEOLOGY: "Geology", DRAMA: "Drama club"}


def person(name):
    return {"name": name, "account": {"homePage": SITE, "name": str(sum(name.encode()))}}


def thing(path, kind, name):
    definition = {"type": f"http://id.tincanapi.com/activitytype/{kind}", "name": {"en": name}}
    return {"id": path if "://" in path else SITE + path, "definition": definition}


def module(number, name, kind="page"):
    return thing(f"/mod/{kind}/view.php?id={number}", kind, name)


def did(who, event, target, verb=VIEWED, course=GEOLOGY, **context):
    info = {"http://lrs.learninglocker.net/define/extensions/info": {"event_name": f"\\core\\event\\{event}"}}
    around = {"parent": [thing(course, "course", _COURSES[course])] if course else []}
    return {
        "id": str(uuid.uuid4()),
        "actor": person(who),
        "verb": {"id": verb},
        "object": target,
        "context": {"extensions": info, "contextActivities": around, **context},
    }


def opened(target, *people, course=GEOLOGY):
    return [did(who, "course_module_viewed", target, course=course) for who in people]


def no_material(who):
    """All that this person could do which must not reach a class."""
    searched = "https://w3id.org/xapi/acrossx/verbs/searched"
    return [
        did(who, "message_viewed", thing(GEOLOGY, "chat-message", "About your parents")),
        did(who, "message_sent", thing("/message?id=5", "chat-message", "I feel awful"), course=None),
        did(who, "question_viewed", thing("/question?id=9", "cmi.interaction", "Is basalt igneous?")),
        did(who, "attempt_viewed", thing("/mod/quiz/attempt.php?attempt=7&cmid=2", "attempt", "Attempt 7")),
        did(who, "discussion_viewed", thing("/mod/forum/discuss.php?d=3", "discussion", "Who took my pen")),
        did(who, "submission_viewed", thing("/mod/assign/view.php?id=6", "page", "My essay on grief")),
        did(who, "an_event_of_next_year", module(8, "Not known yet")),
        did(who, "user_loggedin", thing(SITE, "lms", "Our school"), "urn:loggedin", course=None),
        did(who, "course_searched", thing("/mod/forum/search.php", "page", "Search"), searched)
        | {"result": {"response": "bullying"}},
        *opened(module(40, "Casting list"), who, course=DRAMA),
    ]
