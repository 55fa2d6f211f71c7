"""The REST API."""

API_JSON_BYTES = 64 * 2**20

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "console.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": "6000/minute"},
    "NUM_PROXIES": 0,
    "DEFAULT_PARSER_CLASSES": ["console.api.parsing.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "console.api.parsing.Negotiation",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "console.api.refusing.respond",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Rubricate",
    "DESCRIPTION": (
        "What a researcher does in the browser, for scripts and notebooks. Send a token as "
        "`Authorization: Bearer TOKEN`. A list gives `results`, and in `next` the address of the "
        "page that follows. Long work answers 202 with a job to poll."
    ),
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_COERCE_PATH_PK": False,
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "POSTPROCESSING_HOOKS": [],  # the default moves choices into components whose names collide
}
