"""Who may use each route. Written out, so that it shares nothing with the code that enforces it."""

from typing import NamedTuple

NOBODY = frozenset()
OWNER = frozenset({"owner"})
SPENDERS = OWNER | {"researcher"}  # those of the study whom the operator has admitted
CHANGERS = SPENDERS | {"guest researcher"}
READERS = CHANGERS | {"reader"}
JUDGES = CHANGERS | {"adjudicator"}
TEAM = READERS | JUDGES
OUTSIDER = frozenset({"another study's researcher"})
SIGNED_IN = TEAM | OUTSIDER | {"annotator"}
PARTICIPANT = frozenset({"participant"})
ANYONE = SIGNED_IN | PARTICIPANT | {"stranger"}


class Route(NamedTuple):
    """`ids` names, for each part of the address, the attribute of the world that fills it."""

    get: frozenset = NOBODY
    post: frozenset = NOBODY
    ids: str = ""
    data: dict | None = None


def read(ids=""):
    return Route(get=READERS, ids=ids)


def change(ids="", **data):
    return Route(post=CHANGERS, ids=ids, data=data)


def both(people, ids=""):
    return Route(people, people, ids)


BALLOT = "gold/votes/<int:source>/<str:outcome>/"
OF_A_STUDY = {
    "": Route(get=TEAM),
    "fill/": read(),
    "open/": change(),
    "pause/": change(),
    "close/": change(),
    "copy/": Route(post=SPENDERS),
    "delete/": both(OWNER),
    "import/": both(CHANGERS),
    "import/upload/": change(),
    "import/progress/": Route(get=CHANGERS),
    "import/cancel/": change(),
    "import/discard/": change(),
    "import/threads/": both(CHANGERS),
    "import/threads/progress/": Route(get=CHANGERS),
    "import/threads/cancel/": change(),
    "settings/": Route(READERS, CHANGERS),
    "settings/safeguards/": Route(READERS, CHANGERS),
    "settings/study.yaml": read(),
    "settings/arms/": change(),
    "settings/arms/<int:pk>/rubric/": change("arm"),
    "settings/arms/<int:pk>/remove/": change("arm"),
    "preview/<int:pk>/": both(READERS, "arm"),
    "preview/<int:pk>/live/": Route(post=TEAM, ids="arm"),
    "preview/<int:pk>/guidelines/": read("arm"),
    "participants/": read(),
    "participants/<int:pk>/": read("participant"),
    "participants/<int:pk>/exclude/": change("participant"),
    "participants/<int:pk>/restore/": change("participant"),
    "participants/<int:pk>/erase/": Route(post=OWNER, ids="participant"),
    "items/": read(),
    "items/<int:pk>/": read("item"),
    "items/labels/": Route(READERS, CHANGERS),
    "items/labels/match/": both(CHANGERS),
    "items/labels/discard/": change(),
    "items/labels/<int:pk>/remove/": both(CHANGERS, "imported"),
    "prolific/": read(),
    "prolific/draft/": both(CHANGERS),
    "prolific/buy/": both(CHANGERS),
    "prolific/move/": change(),
    "prolific/connect/": change(),
    "prolific/refresh/": change(),
    "prolific/review/": read(),
    "prolific/review/approve/": both(CHANGERS),
    "prolific/review/<int:pk>/": read("submission"),
    "prolific/review/<int:pk>/decide/": change("submission"),
    "prolific/pay/": Route(READERS, CHANGERS),
    "prolific/pay/prepare/": change(),
    "prolific/pay/<int:pk>/": both(CHANGERS, "payout"),
    "prolific/records/": read(),
    "prolific/records/import/": Route(post=OWNER),
    "prolific/records/key/": Route(post=OWNER),
    "prolific/records/find/": Route(post=OWNER),
    "models/": read(),
    "models/new/": both(SPENDERS),
    "models/<int:pk>/": read("run"),
    "models/<int:pk>/control/": change("run"),
    "models/<int:pk>/items/<int:item>/": read("run item"),
    "models/classifiers/": read(),
    "models/classifiers/add/": both(SPENDERS),
    "models/classifiers/<int:pk>/": change("classifier"),
    "models/trained/new/": both(SPENDERS),
    "models/trained/<int:pk>/": change("trained"),
    "models/trained/<int:pk>/model.zip": read("trained"),
    "reports/estimators/": Route(READERS, SPENDERS),
    "reports/estimators/<int:pk>/": change("estimator"),
    "reports/estimators/try/": Route(READERS, SPENDERS),
    "examples/<int:label_set>/<int:item>/": change("source item"),
    "variants/<int:label_set>/": change("source"),
    "follow-up/": Route(post=SPENDERS),
    "reports/scorers/": Route(READERS, CHANGERS),
    "reports/scorers/<int:pk>/": change("scorer"),
    "messages.<slug:format>": read("csv"),
    "messages/send/": Route(post=SPENDERS),
    "reports/": read(),
    "reports/<slug:page>/": read("report"),
    "reports/<slug:page>/recompute/": change("report"),
    "reports/<slug:page>/figures.json": read("report"),
    "reports/<slug:page>/plots/<slug:name>.svg": read("report plot"),
    "reports/<slug:page>/<slug:name>.<slug:format>": read("report table csv"),
    "gold/": read(),
    "gold/ties/": Route(get=JUDGES),
    f"{BALLOT}ties/": Route(JUDGES, JUDGES, "source outcome", {"item": "item"}),
    f"{BALLOT}seal/": change("source outcome"),
    "gold/<int:number>/": read("gold"),
    "gold/<int:number>/datasheet.md": read("gold"),
    "export/": read(),
    "export/<str:table>/": read("labels"),
    "export/archive/make/": both(OWNER),
    "export/archive/download/": Route(get=OWNER),
    "team/": Route(READERS, OWNER),
    "team/members/<int:pk>/": Route(post=OWNER, ids="member"),
    "team/invitations/<int:pk>/cancel/": Route(post=OWNER, ids="invitation"),
    "team/leave/": Route(post=TEAM),
    "team/only/": change(),
    "team/log/": Route(get=OWNER),
}
STUDY = "studies/<str:slug>/"
ROUTES = {
    **{STUDY + path: each._replace(ids=f"slug {each.ids}") for path, each in OF_A_STUDY.items()},
    "": Route(get=SIGNED_IN),
    "studies/new/": both(SPENDERS | OUTSIDER),
    "archives/import/": both(SPENDERS | OUTSIDER),
    "archives/import/<int:job>/": both(OWNER, "archive_import"),
    "rubrics/": Route(get=READERS | OUTSIDER),
    "rubrics/new/": both(CHANGERS | OUTSIDER),
    "rubrics/upload/": Route(post=CHANGERS | OUTSIDER),
    "rubrics/live/": Route(post=READERS | OUTSIDER),
    "rubrics/built-in/<slug:name>/": Route(get=READERS | OUTSIDER, ids="builtin"),
    "rubrics/<int:pk>/": Route(READERS, READERS, "rubric", {"action": "preview"}),
    "rubrics/<int:pk>/download/": read("rubric"),
    "account/": both(SIGNED_IN),
    "log/": Route(get=SIGNED_IN),
    "api/": Route(get=ANYONE),
    "api/schema/": Route(get=ANYONE),
    "healthz": both(ANYONE),
    "sign-in/": both(ANYONE),
    "sign-out/": Route(post=ANYONE),
    "password/reset/": both(ANYONE),
    # Whoever holds one of these links may use it.
    "sign-in/<int:pk>/<slug:token>/": Route(get=ANYONE, ids="newcomer sign_in_token"),
    "password/reset/<slug:uidb64>/<slug:token>/": both(ANYONE, "newcomer_uid reset_token"),
    "invitations/<slug:key>/": both(ANYONE, "invitation_key"),
    "s/<slug:token>/": both(ANYONE, "token"),
    "s/<slug:token>/resume/<slug:key>/": Route(get=ANYONE, ids="token key"),
    "s/<slug:token>/stop/": Route(post=ANYONE, ids="token"),
    "s/<slug:token>/work/": both(PARTICIPANT, "token"),
    "s/<slug:token>/live/": Route(post=PARTICIPANT, ids="token"),
    "s/<slug:token>/guidelines/": Route(get=PARTICIPANT, ids="token"),
    "s/<slug:token>/feedback/": both(PARTICIPANT, "token"),
    "s/<slug:token>/withdraw/": both(PARTICIPANT, "token"),
    "prolific/webhook/": Route(),  # it takes Prolific's signature
}
