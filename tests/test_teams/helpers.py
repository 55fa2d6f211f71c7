from bs4 import BeautifulSoup
from django.test import Client
from django.urls import reverse

from tests.factories import UserFactory
from tests.people import Person

PASSWORD = "correct horse battery"


def url(name, study, *args):
    return reverse(name, args=[study.slug, *args])


def member(study, role, **options):
    user = UserFactory(**{"is_guest": True} | options)
    study.memberships.create(user=user, role=role)
    return user


def signed_in(user, **options):
    client = Client(**options)
    client.force_login(user)
    return client


def main_of(response):
    return BeautifulSoup(response.content, "html.parser").main


def words(response):
    return " ".join(main_of(response).text.split())


def invite(study, role, by=None):
    page = signed_in(by or study.owner).post(url("study-team", study), {"role": role, "count": 1})
    return main_of(page).select_one("#links input")["value"]


def sign_up(client, link, name, **more):
    data = {"username": name, "password1": PASSWORD, "password2": PASSWORD} | more
    return client.post(link, data, follow=True)


class Named(Person):
    """An annotator who is signed in, on a device of their own."""

    def __init__(self, study, user):
        self.study, self.client = study, signed_in(user)
        self.open()
