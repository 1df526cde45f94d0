from crokodil.settings.environment import number

API_RATE = number("CROKODIL_API_RATE", 6000, "requests a minute, or 0 for no limit")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["crokodil.api.limits.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["crokodil.api.limits.RequestRate"],
    "DEFAULT_PARSER_CLASSES": ["crokodil.api.media.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "crokodil.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "crokodil.api.errors.handle",
    "FORMAT_SUFFIX_KWARG": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "CROKODIL",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "PATH_CONVERTER_OVERRIDES": {"id": int, "name": str},
    "ENUM_NAME_OVERRIDES": {
        "Audience": "crokodil.library.models.Audience",
        "ImportStage": "crokodil.exchange.models.Import.Stage",
        "RecipientKind": ["user", "group"],
        "ResourceKind": "crokodil.library.links.Kind",
        "RoundState": "crokodil.recommendations.models.Round.State",
        "FriendshipState": ["friends", "sent", "received"],
        "TagType": "crokodil.library.models.TagType",
    },
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}
