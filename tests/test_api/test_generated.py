"""Requests that schemathesis makes up from the schema, with real objects behind the ids.

They go to the application in this process, and its only model is the stand-in.
API_FUZZ_EXAMPLES=200 makes it a thorough run.
"""

import os
from collections import Counter

import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from rest_framework.throttling import UserRateThrottle
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from console.api.schema import schema
from tests.factories import StudyFactory
from tests.test_api.helpers import arguments_for, busy_study, script_for

EXAMPLES = int(os.environ.get("API_FUZZ_EXAMPLES", 3))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_no_request_is_a_server_error_and_every_answer_fits_the_schema(standin, monkeypatch):
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", None)
    study, ids = busy_study(standin)
    draft = StudyFactory(owner=study.owner, opened=False)
    headers = {"Authorization": f"Bearer {script_for(study).token}", "Host": "localhost"}
    described, statuses = schemathesis.openapi.from_dict(schema()), Counter()
    described.app = WSGIHandler()

    def try_out(operation, mode):
        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(operation.as_strategy(generation_mode=mode), st.integers(0, 4))
        def run(case, made_up):
            if made_up < 4:
                names = [parameter.name for parameter in operation.path_parameters]
                case.path_parameters = arguments_for(operation.path, names, ids)
            if made_up == 3 and "slug" in case.path_parameters:
                case.path_parameters["slug"] = draft.slug
            with transaction.atomic():
                response = case.call_and_validate(headers=headers, checks=CHECKS)
                transaction.set_rollback(True)
            statuses[response.status_code] += 1

        run()

    # As Django's test client does, so that the test's transaction stays open.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    try:
        for result in described.get_all_operations():
            operation = result.ok()
            try_out(operation, GenerationMode.POSITIVE)
            if operation.body or len(operation.query):
                try_out(operation, GenerationMode.NEGATIVE)
    finally:
        for signal in (request_started, request_finished):
            signal.connect(close_old_connections)
    print(statuses)
    assert statuses[200] > 40
    assert statuses[400] > 20
