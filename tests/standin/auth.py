"""The GitHub App, and who may do what."""

import functools
import secrets
import time

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .forge import Refused

APP_ID = 4242
APP_SLUG = "driftbot"
APP_LOGIN = f"{APP_SLUG}[bot]"
APP_PERMISSIONS = {"contents": "write", "pull_requests": "write", "issues": "write", "metadata": "read"}
APP_PERMISSIONS |= {"workflows": "write", "checks": "read", "statuses": "read", "actions": "read"}


@functools.cache
def _key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def private_key():
    """In PKCS #1, as GitHub hands it out."""
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return _key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def verify_jwt(authorization):
    scheme, _, token = (authorization or "").partition(" ")
    options = {"require": ["iat", "exp", "iss"], "verify_iss": False}
    try:
        claims = jwt.decode(token, _key().public_key(), ["RS256"], options=options)
    except jwt.InvalidTokenError:
        claims = None
    if not claims or scheme.lower() != "bearer" or str(claims["iss"]) != str(APP_ID):
        raise Refused(401, "A JSON web token could not be decoded", general=True)
    if claims["exp"] > time.time() + 600:
        raise Refused(401, "'Expiration time' claim ('exp') is too far in the future", general=True)


def installation_token():
    header, claims, signature = (secrets.token_urlsafe(size) for size in (24, 120, 30))
    return f"ghs_{APP_ID}_eyJ{header}.eyJ{claims}.{signature}-{secrets.token_urlsafe(30)}"


def identify(gh, secret):
    token = gh.tokens.get(secret)
    if not token or token.expired:
        raise Refused(401, "Bad credentials", general=True)
    return token


def check_address(gh, token, repo):
    """An IP allow list refuses every token, even for a public repository, but no anonymous request."""
    owner = repo.split("/")[0]
    if token and owner in gh.ip_allow_lists:
        message = (
            f"Although you appear to have the correct authorization credentials, the `{owner}` organization "
            "has an IP allow list enabled, and your IP address is not permitted to access this resource."
        )
        raise Refused(403, message, general=True)


def covers(gh, token, repo):
    """False for an installation token outside its installation."""
    if not token.owner:
        return True
    owner, name = repo.split("/")
    return owner == token.owner and repo not in gh.uninstalled and name in (token.repositories or [name])


def can_see(gh, token, repo):
    if not repo or repo not in gh.private:
        return bool(repo)
    return bool(token and covers(gh, token, repo) and (token.owner or gh.account(token.login).permission))


def require(gh, token, repo, permissions, level):
    """Refuse unless the token holds one of the permissions. Reading a public repository takes none."""
    if level == "read" and repo not in gh.private:
        return
    if not token:
        raise Refused(401, "Requires authentication", general=True)
    held = token.permissions or APP_PERMISSIONS
    granted = any(name not in gh.denied and held.get(name) in (level, "write") for name in permissions)
    if not granted or not covers(gh, token, repo):
        accepted = {"X-Accepted-GitHub-Permissions": "; ".join(f"{name}={level}" for name in permissions)}
        raise Refused(403, "Resource not accessible by integration", headers=accepted, general=True)
