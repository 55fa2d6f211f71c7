import re

from django.test import RequestFactory
from hypothesis import given
from hypothesis import strategies as st

from annotation.taskform import TaskForm
from annotation.views.pages import page
from annotation.views.taskpage import blank_task_page
from criteria import parse_rubric, rubric_source

texts = st.text(st.sampled_from("a <>&\"'{}%\\\r\n😀"), max_size=6)
entries = st.fixed_dictionaries(dict.fromkeys(["text", "topic", "comment", "reply"], texts))
flags = ["practice", "correcting", "blur", "can_go_back", "already_saved"]


@given(
    st.sampled_from(["toxicity-criteria", "reply-reaction"]),
    st.lists(entries, min_size=1, max_size=3),
    st.fixed_dictionaries(dict.fromkeys(flags, st.booleans())),
    st.fixed_dictionaries(dict.fromkeys(["step", "revision", "done", "total"], st.integers(0, 99))),
)
def test_the_quick_page_is_the_one_that_the_template_gives(name, entries, flags, numbers):
    request, form = RequestFactory().get("/"), TaskForm(parse_rubric(rubric_source(name)), entries)
    context = flags | {key: str(number) for key, number in numbers.items()}
    quick, plain = (
        re.sub(r'value="\w{64}"', "token", response.text)
        for response in (
            blank_task_page(request, "abc", form, **context),
            page(request, "abc", "task", form=form, **context),
        )
    )
    assert quick == plain
    assert "data-entry" in quick
