"""Secrets are masked before anything is stored or sent."""

from typing import Any

from jev_server.model.text import Pattern

MASK = "[redacted]"

# Each row has words that must be in the lower-cased text, which are far quicker to look for than its pattern.
# What the pattern's first group holds is kept.
NAMES = ("password", "passwd", "passphrase", "secret", "token", "key", "credential", "pwd", "密码", "密钥", "令牌")
SECRETS = [
    (("private key",), Pattern(r"()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\Z)")),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), Pattern(r"()(?:gh[pousr]|github_pat)_\w{16,}")),
    (("sk-", "k_live_", "k_test_"), Pattern(r"()(?<![a-z])(?:sk-|[sr]k_(?:live|test)_)(?=[\w-]{0,60}\d)[\w-]{16,}")),
    (("glpat-", "xox", "pypi-"), Pattern(r"()(?:glpat-|xox[abeprs]-|pypi-Ag)[\w-]{16,}")),
    (("npm_", "hf_"), Pattern(r"()(?:npm|hf)_[a-z0-9]{30,}")),
    (("akia", "asia", "aiza"), Pattern(r"()(?:A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,})", 0)),
    (("eyj",), Pattern(r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", 0)),
    (("bearer ",), Pattern(r"(bearer +)(?=[\w.~+/=-]{20}|[\w.~+/=-]{0,20}\d)[\w.~+/=-]{8,}")),
    (("authorization", "cookie"), Pattern(r"((?:authorization|cookie): *(?:basic |token |bearer )?)[\w.~+/=-]{8,}")),
    (("://",), Pattern(r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)")),
    (("hooks.slack",), Pattern(r"(hooks\.slack\.com/services/)[\w/]+")),
    (("curl ",), Pattern(r"( (?:-u|--user)[ =]['\"]?[^\s:]{1,100}:)[^\s'\"]+")),
    (("mysql", "sshpass", " login "), Pattern(r"((?:mysql\w*|sshpass| login)\b[^\n|;&]{0,100}? -p ?)[^\s-]\S*", 0)),
    (("--",), Pattern(r"(--[\w-]{0,20}(?:password|token|secret|api-key)[ =]['\"]?)[^\s'\"$-][^\s'\"]{3,}")),
    (
        NAMES,
        Pattern(
            r"((?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret|auth)[_ -]?key|_key|credentials?"
            r"|_pwd|密码|密钥|令牌)['\"]?(?:=(?!=)['\"]?"
            r"|(?: *[:：=] *| is |是|为) *(?:['\"]|(?=[a-z_./-]{0,60}[\d!@#%+]))))"
            r"(?!\[redacted)[^\s'\"`$,;&()，。][^\s'\"`,;&()，。]{3,}"
        ),
    ),
]


def may_hold_secret(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for words, _ in SECRETS for word in words)


def redact(text: str) -> str:
    lowered = text.lower()
    for words, pattern in SECRETS:
        for word in words:
            if word in lowered:
                text = pattern.sub(rf"\1{MASK}", text)
                break
    return text


def redact_json(data: Any) -> Any:
    if isinstance(data, str):
        return redact(data)
    if isinstance(data, dict):
        return {key: redact_json(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [redact_json(item) for item in data]
    return data


def clip(text: str, most: int) -> str:
    """One line of at most `most` characters. It is redacted first: half a secret matches no pattern."""
    line = " ".join(redact(text[: most * 2 + 200]).split())
    return line if len(line) <= most and len(text) <= most * 2 + 200 else line[: most - 1] + "…"
