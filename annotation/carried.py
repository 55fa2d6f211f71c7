"""How a participant goes on in a study that has moved here in an archive.

The archive has only the digest of their key, which lets nobody in. Their key here is made from it,
so the old one in their browser still leads to them.
"""

from django.utils.crypto import salted_hmac

from accounts.tokens import digest
from annotation.models import Participant


def key_here(token: str, hashed: str) -> str:
    return salted_hmac(f"carried:{token}", hashed, algorithm="sha256").hexdigest()[:32]


def present_key(token: str, key: str) -> str:
    """The key that stands here for one from before the move. Any other is returned as it is."""
    carried = key_here(token, digest(key))
    return carried if key and Participant.objects.filter(key=carried).exists() else key
