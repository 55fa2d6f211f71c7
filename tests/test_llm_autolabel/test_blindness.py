import re

import pytest

from tests.factories import StudyFactory, texts, threads
from tests.people import Person
from tests.test_llm_autolabel.helpers import summary


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("rubric", "rows"), [("toxicity-criteria", texts(1)), ("reply-reaction", threads(1))]
)
def test_an_annotator_s_pages_are_the_same_after_a_model_has_labelled(standin, rubric, rows):
    study = StudyFactory(rubrics={"a": rubric}, rows=rows)

    def pages():
        person = Person(study)
        seen = [person.html, person.press().html, person.press().html]
        assert person.texts
        seen.append(person.client.post(study.entry_path + "live/", person.filled()[1]).text)
        return re.sub(r'name="(csrfmiddlewaretoken|pass)" value="[^"]*"', "", "".join(seen))

    before = pages()
    assert summary(study, standin)["labelled"] == study.items().count()
    assert pages() == before
