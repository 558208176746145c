"""How much is at stake in a file, by its path. Whole words are matched, so `author.py` is not about auth."""

import re
from typing import Literal

from jev_server.model.wire import ReviewKind

Risk = Literal["auth", "secret", "migration", "schema", "public API"]

# A risk, the words that show it anywhere in a path, and those that show it only as a folder's whole name.
RISKS: list[tuple[Risk, str, str]] = [
    ("auth", "auth authn authz authentication authorization oauth oidc sso login passwd jwt", "iam acl rbac"),
    ("auth", "permission permissions", ""),
    ("secret", "secret secrets credential credentials keystore keyring password passwords", "certs tls ssl"),
    ("migration", "migration migrations migrate", "alembic"),
    ("schema", "schema schemas proto graphql prisma", "protobuf"),
    ("public API", "openapi swagger", "api apis"),
]

REVIEWS: dict[Risk, tuple[ReviewKind, ...]] = {
    "auth": ("security", "signoff"),
    "secret": ("security", "signoff"),
    "migration": ("diff", "independent", "signoff"),
    "schema": ("diff", "independent", "signoff"),
    "public API": ("diff", "independent", "signoff"),
}


def risk_of(path: str) -> Risk | None:
    """`path` is relative to the workspace."""
    words = set(re.split(r"[^a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path).lower()))
    folders = set(path.lower().split("/")[:-1])
    for risk, anywhere, as_folder in RISKS:
        if not words.isdisjoint(anywhere.split()) or not folders.isdisjoint(as_folder.split()):
            return risk
    return None
