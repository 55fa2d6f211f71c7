from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts import tokens
from accounts.models import User


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, bool]:
        if (user := tokens.user_of(key)) is None:
            raise AuthenticationFailed("This token is unknown or revoked.")
        return user, True  # `request.auth`, by which the rate limits know a working token
