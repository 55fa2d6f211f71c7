import json

from django import template

from llm_autolabel.money import dollars

register = template.Library()
register.filter(dollars)


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
