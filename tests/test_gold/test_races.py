from itertools import islice
from unittest import mock

import pytest
from django.contrib.messages.storage.cookie import CookieStorage
from django.test import RequestFactory

from annotation.ballots import find_ballot
from annotation.models import GoldSet, Label, LabelSet
from console.views.export import download
from reports.gold import seal_gold
from tabular.errors import InputError
from tests.factories import StudyFactory, texts
from tests.test_annotation.test_races import together
from tests.test_gold.helpers import Researcher, voted, voted_on_moods
from tests.test_gold.test_ties import colleague

pytestmark = pytest.mark.django_db(transaction=True)


def test_two_seals_at_once_make_one_set():
    study = voted([[1, 1, 0]] * 5)
    sets = together(lambda _: seal_gold(find_ballot(study)), range(3))
    assert [gold.number for gold in sets] == [1, 1, 1]
    assert Label.objects.filter(label_set__kind="gold").count() == 5


def test_two_different_seals_at_once_never_pass_for_each_other():
    study = voted([[1, 1, 0]] * 5)

    def attempt(note):
        try:
            return seal_gold(find_ballot(study), note=note).datasheet["note"] == note
        except InputError as error:
            return "Another gold set is being sealed" in str(error)

    assert together(attempt, ["one", "two"]) == [True, True]
    assert list(GoldSet.objects.values_list("number", flat=True)) in ([1], [1, 2])


def test_two_tie_breakers_at_once_give_one_extra_label_and_lose_none():
    study = voted([[1, 1, 0, 0]])
    requests = [
        (person, person.open().click("Break").filled("Save", {"0-toxic": answer}))
        for person, answer in [(Researcher(study), "yes"), (colleague(study), "no")]
    ]
    pages = together(lambda pair: pair[0].send(pair[1]).text, requests)
    assert sorted("kept, as surplus" in page for page in pages) == [False, True]
    labels = {label.status: label for label in Label.objects.filter(label_set__kind="tie_break")}
    assert labels.keys() == {"counted", "surplus"}
    assert Researcher(study).gold() == [(labels["counted"].values["toxic"], "tie_break")]
    assert LabelSet.objects.filter(kind="tie_break").count() == 1


def test_a_double_click_stores_one_label_and_two_deciders_one_decision():
    study = voted_on_moods(["sad glad"])
    owner = Researcher(study).open().click("Break")
    request = owner.filled("Save", {"0-mood": "calm"})
    together(lambda tab: tab.send(request), [owner, Researcher(study)])
    deciders = [(owner, "sad"), (colleague(study).open().click("Break"), "glad")]
    pages = together(lambda pair: pair[0].press("Decide", value=pair[1]).text, deciders)
    assert sorted("settled meanwhile" in page for page in pages) == [False, True]
    assert Label.objects.filter(label_set__settles__isnull=False).count() == 2


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_download_that_is_abandoned_or_refused_leaves_the_connection_able_to_write(format):
    study = StudyFactory(rows=[{"id": "long", "text": "a" * 40_000}, *texts(3500)])
    request = RequestFactory().get("/", {"format": format})
    request.user, request._messages = study.owner, CookieStorage(request)
    response = download(request, slug=study.slug, table="items")
    if response.streaming:
        assert len(list(islice(response, 2))) == 2
        with mock.patch("django.http.response.signals"):  # they would close the connection
            response.close()
    together(lambda _: study.touch(), ["from elsewhere"])
    before = study.stamp()
    study.touch()
    assert study.stamp() != before
