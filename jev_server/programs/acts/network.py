"""Commands that write to another host."""

from collections.abc import Callable, Sequence

from jev_server.model.commands import LOOPBACK, UNKNOWN, Command
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.model.words import ActKind
from jev_server.programs.acts.act import Act
from jev_server.shell.effects import REMOTE_PATH, RSYNC_VALUED, SCP_VALUED
from jev_server.shell.options import Arguments, sort_words

LOCAL_URL = Pattern(rf"(?:--?[\w-]+=)?(?:\w+://)?(?:[^/@\s]*@)?{LOOPBACK}(?:[:/\ufffd]|$)")
URL = Pattern(r"(?:\w+://)?(?:[^/@\s]*@)?([^/:?\s]*)(?::([\d\ufffd]+))?([^?\s]*)")
# Elasticsearch, CouchDB, Qdrant, InfluxDB, Neo4j.
DATABASE_PORTS = word_set("9200 5984 6333 8086 7474")
BODIES = word_set(
    "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file --post-data --post-file "
    "--body-data --body-file"
)
HTTP_VALUED = BODIES | word_set(
    "-X --request --method -H --header -o --output -u --user -A --user-agent -w --write-out -m --max-time -b --cookie "
    "-c -e -x --proxy --connect-timeout --retry --cacert --cert --key --resolve --url -D -K --mail-from --mail-rcpt"
)
WGET_VALUED = HTTP_VALUED | {"-O"}
API_BODIES = word_set("-f -F --field --raw-field --input")
API_VALUED = API_BODIES | word_set("-X --method -H --header -q --jq -t --template --hostname -p --preview --cache")
PAGING = word_set("after before direction order page pagination per_page q since sort until")
FILTERS = word_set(
    "actor all assignee author base branch created creator event filter head head_sha labels milestone path recursive "
    "ref scope search sha state status type"
)
"""Fields that narrow a list. Some also change a record, so they only count beside a sign of paging."""
NEEDS_NO_BODY = Pattern(r"/(?:forks?|rerun[\w-]*|(?:force-)?cancel|approve|retry|play|\d+)/?$")
API_ONLY_READS = Pattern(r"/?(?:search/|markdown\b)")
MUTATION = Pattern(r"mutation\b(?:\s|\\n)*+\w*+(?:\s|\\n)*+[({@\ufffd]", 0)
ATTACHED = Pattern(r"(?:-[dF]|--[\w-]+=)?(?:[\w\[\]-]*=)?@([^;\s]+)(?:;.*)?")
WRITING = word_set("POST PUT PATCH DELETE")
ONLY_READS = Pattern(r"/_?(?:m?search|count|query)/?$")
ENDPOINTS: tuple[tuple[Pattern, ActKind], ...] = (
    (any_of(r"hooks\.slack\.com|chat\.postMessage|discord\w*\.com/api|sendMessage|mail/send|^smtps?:"), "message"),
    (any_of(r"/(?:pulls|merge_requests)/[^/]+/merge"), "merge"),
    (any_of(r"(?:repos|projects)/.*/(?:comments|reviews|replies|notes)\b"), "comment"),
    (any_of(r"(?:repos|projects)/.*/(?:pulls|issues|merge_requests)\b"), "pull-request"),
    (any_of(r"(?:repos|projects)/.*/releases\b"), "release"),
)
TAKEN_OFF = Pattern(r"/(?:issues|pulls)/[^/]+/(?:labels|assignees|requested_reviewers|reactions)\b")
MUTATIONS: tuple[tuple[Pattern, ActKind], ...] = (
    (Pattern(r"\b(?:mergePullRequest|enablePullRequestAutoMerge|mergeRequestAccept)\b", 0), "merge"),
    (Pattern(r"\bdelete[A-Z]\w*\s*\(", 0), "delete-remote"),
    (Pattern(r"\w(?:ReviewThread|Comment|PullRequestReview|Reaction)\w*\s*\(", 0), "comment"),
    (Pattern(r"\w(?:PullRequest|Issue|Labelable|ProjectV2Item)\w*\s*\(", 0), "pull-request"),
)
CHANGES_HOST = any_of(
    r"(?:systemctl|service|supervisorctl|pm2|docker|docker-compose)(?: \S+){0,3}? "
    r"(?:start|stop|restart|reload|enable|disable|up|down|rm|kill|delete)\b",
    r"(?:reboot|shutdown|poweroff|halt|kill|pkill|killall|chmod|chown|useradd|userdel|passwd|iptables|ufw)\b",
    r"(?:apt|apt-get|dnf|yum|apk|pip|npm|make)(?: -\S+)* (?:install|add|remove|purge|upgrade|uninstall)\b",
)


def host_acts(command: Command) -> list[Act]:
    """For a command that runs on another machine."""
    if not command.host or LOCAL_URL.match(command.host) or not _changes_host(command):
        return []
    host = command.host.rpartition("@")[2]
    return [Act("remote-write", "a remote shell", (host,), detail=f"make changes on {host}")]


def request_acts(means: str, method: str, urls: Sequence[str], body: str, named: str | None = None) -> list[Act]:
    found = []
    for url in urls if method in WRITING else ():
        parts = URL.match(url)
        host, port, path = parts.groups("") if parts else ("", "", "")
        if ONLY_READS.search(path) or (path.endswith("graphql") and not MUTATION.search(body)):
            continue
        # A name without a dot is a neighbouring container's.
        if not (LOCAL_URL.match(url) or ("." not in host and UNKNOWN not in host) or host.endswith(".test")):
            found.append(_remote_request(means, method, host, path, _known_kind(url, path, body), named))
        elif port in DATABASE_PORTS and (method == "DELETE" or "_delete_by_query" in path):
            found.append(Act("database", means, (path.strip("/"),)))
    return found


def _known_kind(url: str, path: str, body: str) -> ActKind | None:
    rows, text = (MUTATIONS, body[:20_000]) if path.endswith("graphql") else (ENDPOINTS, url[:500])
    return next((kind for pattern, kind in rows if pattern.search(text)), None)


def _remote_request(means: str, method: str, host: str, path: str, known: ActKind | None, named: str | None) -> Act:
    where = named or ("a host that the command does not show" if UNKNOWN in host else host)
    detail = None if known and method != "DELETE" else f"send a {method} request to {where}"
    removes = method == "DELETE" and not (named and TAKEN_OFF.search(path))
    kind = "delete-remote" if removes else known or "remote-write"
    target = host + ("" if kind == "message" else path)
    routine = kind == "remote-write" and not named  # What else GitHub's API changes is a repository's set-up.
    return Act(kind, f"{means} {method}", (target,), detail=detail, remote=host, routine=routine)


def uploaded_files(command: Command) -> list[str]:
    """The files that a command sends, as it names them."""
    words = command.argv[1:]
    if command.program in ("scp", "rsync"):
        return _copy_arguments(command).operands[:-1]
    if command.program == "gh" and words[:2] in (("gist", "create"), ("release", "upload"), ("release", "create")):
        return sort_words(words[2:], ("-d", "--desc", "-n", "--notes", "-t", "--title")).operands
    arguments = sort_words(words, HTTP_VALUED)
    attached = [match[1] for word in words if (match := ATTACHED.fullmatch(word))]
    return attached + arguments.values("-T", "--upload-file", "--post-file", "--body-file")


def _changes_host(command: Command) -> bool:
    lasting = any(not effect.path.startswith("/tmp/") for effect in command.effects)
    return lasting or bool(CHANGES_HOST.match(" ".join((command.program, *command.argv[1:8]))))


def _transfer(command: Command) -> list[Act]:
    program = command.program
    arguments = sort_words(command.argv[1:], WGET_VALUED if program == "wget" else HTTP_VALUED)
    bodies = arguments.values(*BODIES) if program == "curl" else arguments.values("--post-data", "--post-file")
    method = arguments.value("-X", "--request", "--method") or (
        "POST" if bodies and not arguments.has("-G", "--get") else ""
    )
    words = arguments.operands + arguments.values("--url")
    # The value of an option that is not listed here looks like an operand, so a plain URL comes first.
    urls = [word for word in words if "://" in word or LOCAL_URL.match(word)] or words
    return request_acts(program, method.upper(), urls, " ".join(bodies))


def _api(command: Command) -> list[Act]:
    """Any field turns the request into a POST, which fails and changes nothing if the fields only ask for a list."""
    if command.argv[1:2] != ("api",):
        return []
    program, words = command.program, command.argv[2:]
    arguments = sort_words(words, API_VALUED)
    path = "".join(arguments.operands[:1])
    if not path or API_ONLY_READS.match(path):
        return []
    posts = arguments.has(*API_BODIES) and (NEEDS_NO_BODY.search(path) or not _asks_for_a_list(arguments))
    method = arguments.value("-X", "--method") or ("POST" if posts else "GET")
    url, named = f"https://{program}.api/{path.lstrip('/')}", "GitHub" if program == "gh" else "GitLab"
    return request_acts(f"{program} api", method.upper(), [url], " ".join(words), named)


def _asks_for_a_list(arguments: Arguments) -> bool:
    fields = {field.partition("=")[0] for field in arguments.values(*API_BODIES)}
    pages = arguments.has("--paginate") or not PAGING.isdisjoint(fields)
    return pages and fields <= PAGING | FILTERS and not arguments.has("--input")


def _httpie(command: Command) -> list[Act]:
    operands = sort_words(command.argv[1:], ("-a", "--auth", "-o")).operands
    if operands and operands[0].upper() in (*WRITING, "GET", "HEAD"):
        method, operands = operands[0].upper(), operands[1:]
    else:
        method = "POST" if any("=" in item and "==" not in item for item in operands[1:]) else "GET"
    return request_acts(command.program, method, operands[:1], " ".join(operands))


def _powershell(command: Command) -> list[Act]:
    words = command.argv[1:]
    method = next((word.upper() for word in words if word.upper() in WRITING), "GET")
    return request_acts(command.program, method, [word for word in words if "://" in word], "")


def _copy(command: Command) -> list[Act]:
    arguments = _copy_arguments(command)
    target = arguments.operands[-1] if len(arguments.operands) > 1 and not arguments.has("-n") else ""
    if not REMOTE_PATH.match(target) or LOCAL_URL.match(target):
        return []
    host = target.partition(":")[0].rpartition("@")[2]
    return [Act("remote-write", command.program, (host,), detail=f"write files on {host}")]


def _copy_arguments(command: Command) -> Arguments:
    return sort_words(command.argv[1:], SCP_VALUED if command.program == "scp" else RSYNC_VALUED)


SENDERS: dict[str, Callable[[Command], list[Act]]] = {
    **dict.fromkeys(("curl", "wget"), _transfer),
    **dict.fromkeys(("http", "https", "xh"), _httpie),
    **dict.fromkeys(("invoke-restmethod", "invoke-webrequest", "irm", "iwr"), _powershell),
    **dict.fromkeys(("gh", "glab"), _api),
    **dict.fromkeys(("scp", "rsync"), _copy),
}
