"""The programs whose subcommands are irreversible or seen by others. One row a case; the first match counts.

A pattern is matched against the start of a command's operands, which are followed by its options.
"""

from typing import NamedTuple

from jev_server.model.text import Pattern
from jev_server.model.words import ActKind


class Row(NamedTuple):
    pattern: Pattern
    kind: ActKind | None
    """None exempts a case from the rows below it."""


def _rows(*cases: tuple[str, ActKind | None]) -> tuple[Row, ...]:
    return tuple(Row(Pattern(rf"(?:{pattern})(?![^ =])"), act) for pattern, act in cases)


def _always(act: ActKind) -> tuple[Row, ...]:
    return (Row(Pattern(""), act),)


GROUPS = r"(?:[^ -]\S* ){0,4}?"
"""The command groups before a verb, as in `gcloud compute instances delete`."""
LATER = r"(?: \S+){0,40}? "
LOOKS = GROUPS + "(?:ls|list|show|describe|get|view|status|logs?|info|help|wait|what-if|validate)"
REMOVES = "delete|destroy|remove|rm|purge|terminate"
CHANGES = "create|update|set|unset|add|put|patch|deploy|start|stop|restart|reboot|resize|scale|rollback|promote|apply"
ISSUE_VERBS = "create|new|edit|update|close|reopen|ready|lock|unlock|transfer|pin|revert"
REGISTRY = _rows(
    (
        r"(?:npm |workspaces? \S+ )?publish|deprecate|dist-tag (?:add|rm)|(?:owner|access) (?:add|rm|grant|set)",
        "publish",
    ),
    ("unpublish|yank", "delete-remote"),
)
CLOUD = _rows(
    (LOOKS, None),
    ("config|configure|auth|login|account|components|extension|completion|context|init|local|dev|emulators?", None),
    (rf"{GROUPS}(?:\S+:)?(?:{REMOVES}|rb)", "destroy"),
    (rf"{GROUPS}(?:\S+:)?(?:deploy|up|publish|rollback|promote|redeploy)", "deploy"),
    (rf"{GROUPS}(?:\S+:)?(?:{CHANGES}|submit|upload|add-iam-policy-binding|remove-iam-policy-binding)", "remote-write"),
)
MIGRATIONS = _rows(
    (
        rf"{GROUPS}(?:db:(?:drop|reset|purge|wipe|truncate_all|schema:load|seed:replant|migrate:reset))(?::all)?",
        "database",
    ),
    (rf"{GROUPS}(?:migrate:(?:fresh|reset|refresh)|schema:drop|doctrine:(?:database|schema):drop)", "database"),
    (rf"{GROUPS}(?:ecto\.(?:drop|reset)|db:migrate:undo:all|flyway:clean|flywayClean|ef database drop)", "database"),
)
TASK = r"(?:run |run-script )?"
TRIAL = r"[\w:.-]*(?:check|test|dry|local|dev|preview|notes|build|lint)[\w:.-]*"
TASKS = MIGRATIONS + _rows(
    (TASK + TRIAL, None),
    (TASK + r"deploy(?:[:_-]\S+)?", "deploy"),
    (TASK + r"publish(?:[:_-]\S+)?|(?:docker|image)[:_-]push", "publish"),
    (TASK + r"(?:db[_-](?:drop|reset)|(?:drop|reset)[:_-]?db)", "database"),
)

TABLE: dict[str, tuple[Row, ...]] = {
    "gh glab hub tea": _rows(
        ("(?:pr|mr) (?:merge|accept)", "merge"),
        ("(?:pr|mr|issue) (?:comment|note|review|approve)", "comment"),
        (rf"(?:pr|mr|issue) (?:{ISSUE_VERBS})|pull-request", "pull-request"),
        (r"(?:alias|api|config|extension|auth) \S+", None),
        (r"\S+ delete(?:-asset)?|repo archive", "delete-remote"),
        ("release (?:create|edit|upload)", "release"),
        (
            r"(?:repo|gist|label|project) (?:create|edit|rename|fork)|(?:secret|variable) set|\S+-key add",
            "remote-write",
        ),
        ("workflow (?:run|enable|disable)|run (?:rerun|cancel)|ci (?:run|retry)", "remote-write"),
    ),
    "npm pnpm yarn bun lerna": REGISTRY + _rows(("run release", "release")) + TASKS,
    "make just task composer mise": TASKS,
    "rake rails": _rows(("release", "publish")) + TASKS,
    "artisan console mix sequelize sequelize-cli typeorm": MIGRATIONS + _rows((r"hex\.publish", "publish")),
    "uv": _rows((r"(?:tool|pip) uninstall jev[-_]server", "settings")) + REGISTRY,
    "cargo poetry hatch flit pdm rye deno jsr vsce ovsx changeset maturin wasm-pack sbt": REGISTRY,
    "dart flutter": _rows(("pub publish", "publish")),
    "twine setup.py cabal stack conan anaconda luarocks": _rows((GROUPS + "upload", "publish")),
    "gem nuget choco oras": _rows(("push", "publish"), ("yank|delete", "delete-remote")),
    "pod": _rows(("(?:trunk|repo) push", "publish")),
    "hf huggingface-cli": _rows(("upload", "publish"), ("repo delete", "delete-remote")),
    "dotnet": _rows(("nuget push", "publish"), ("nuget delete", "delete-remote")) + MIGRATIONS,
    "mvn mvnw": _rows((GROUPS + "(?:deploy|release:perform)", "publish")) + MIGRATIONS,
    "gradle gradlew": _rows((GROUPS + r"\S*publish(?!\S*MavenLocal)\S*", "publish")) + MIGRATIONS,
    "semantic-release release-it np": _always("release"),
    "goreleaser": _rows((rf"\S+{LATER}--snapshot", None), ("release", "release")),
    "docker podman nerdctl docker-compose podman-compose buildah": _rows(
        (rf"(?:image |manifest |compose )?push|(?:buildx )?(?:build|bake){LATER}--push", "publish"),
        (rf"volume (?:rm|remove|prune)|system prune{LATER}--volumes|system reset", "destroy"),
        (rf"(?:compose )?down{LATER}(?:-v|--volumes)|(?:stack|service) rm", "destroy"),
        ("stack deploy|service (?:create|update|scale)", "deploy"),
    ),
    "kubectl oc k": _rows(
        ("delete|drain", "destroy"),
        ("apply|create|replace|patch|edit|scale|set|expose|run|label|annotate|taint|cordon|autoscale", "deploy"),
        ("rollout (?:restart|undo|pause|resume)", "deploy"),
    ),
    "helm helmfile": _rows(
        ("uninstall|delete|destroy", "destroy"), ("install|upgrade|rollback|apply|sync", "deploy"), ("push", "publish")
    ),
    "terraform tofu terragrunt": _rows(
        (rf"(?:run-all )?(?:destroy|apply{LATER}-destroy)|state (?:rm|push)|workspace delete", "destroy"),
        ("(?:run-all )?apply|import|taint|force-unlock|state mv", "deploy"),
    ),
    "pulumi cdk cdktf sam serverless sls sst skaffold kamal copilot eb amplify": _rows(
        ("destroy|delete|remove|terminate|stack rm", "destroy"), ("up|deploy|redeploy|rollback|publish|push", "deploy")
    ),
    "kind minikube k3d vagrant multipass": _rows(("(?:cluster )?(?:delete|destroy)", "destroy")),
    "argocd flux": _rows((GROUPS + "(?:delete|uninstall)", "destroy"), ("app (?:sync|rollback)|bootstrap", "deploy")),
    "aws": _rows(
        ("s3 (?:rm|rb)", "destroy"),
        (r"s3 (?:mb|mv)|s3 (?:cp|sync)(?= \S+ s3://)", "remote-write"),
        (r"\S+ (?:(?:batch-)?delete|terminate|deregister|purge|remove|schedule-key-deletion)\S*", "destroy"),
        (r"ses\S* send\S+|sns publish|sqs send-message", "message"),
        (r"\S+ (?:deploy|update-(?:function-code|service|stack)|create-(?:deployment|stack))", "deploy"),
        (r"configure \S+|eks update-kubeconfig|logs start-query|ssm start-session", None),
        (rf"\S+ (?:{CHANGES}|run|modify|attach|detach|authorize|revoke|change|invoke)(?:-\S+)?", "remote-write"),
    ),
    "gsutil": _rows(("rm|rb", "destroy"), (r"mb|mv|(?:cp|rsync)(?= \S+ gs://)", "remote-write")),
    "rclone s3cmd": _rows(
        ("delete|deletefile|purge|del|rb", "destroy"), (r"(?:copy|copyto|sync|move|put)(?= \S+ \w\w+:)", "remote-write")
    ),
    "gcloud": _rows((r"storage (?:cp|mv|rsync)(?= \S+ gs://)", "remote-write")) + CLOUD,
    "heroku": _rows(("pg:reset", "database"), ("(?:config|ps):(?:set|unset|scale)|container:release", "deploy"))
    + CLOUD,
    "supabase": _rows(("db reset", "database"), ("db push", "deploy"), ("start|stop", None)) + CLOUD,
    "az doctl hcloud linode-cli eksctl bq fly flyctl netlify wrangler firebase railway azd modal": CLOUD,
    "vercel": _rows((r"|-\S+|\.", "deploy")) + CLOUD,
    "surge gh-pages": _always("deploy"),
    "mkdocs": _rows(("gh-deploy", "deploy")),
    "cap fab dep": _rows((GROUPS + "deploy", "deploy")),
    "eas": _rows(("submit|update", "deploy")),
    "ansible-playbook": _rows((rf"\S+{LATER}(?:--check|-C|--syntax-check|--list-\w+)", None), (r"\S+", "deploy")),
    "dropdb dropuser": _always("database"),
    "mysqladmin": _rows((GROUPS + "drop", "database")),
    "pg_restore mongorestore": _rows((r"(?:\S+ ){0,40}?(?:--clean|-c|--drop)", "database")),
    "redis-cli valkey-cli": _rows((r"(?:[\d.]+ |\S+://\S+ ){0,4}(?:flushall|flushdb|del|unlink)", "database")),
    "prisma": _rows((rf"migrate reset|db push{LATER}--(?:force-reset|accept-data-loss)", "database")),
    "manage.py django-admin django": _rows((r"flush|reset_db|migrate \S+ zero", "database")),
    "alembic flask": _rows(("(?:db )?downgrade base", "database")),
    "flyway liquibase dbmate": _rows(("clean|drop-?all|drop", "database")),
    "kafka-topics kafka-topics.sh": _rows((r"(?:\S+ ){0,40}?--delete", "database")),
    "mail mailx sendmail mutt neomutt msmtp swaks": _rows((r"\S+", "message")),
    "wipefs blkdiscard lvremove vgremove format-volume clear-disk": _always("destroy"),
    "zfs zpool": _rows(("destroy", "destroy")),
    "diskutil": _rows((r"erase\w+", "destroy")),
    "crontab": _rows(("-r", "destroy")),
    "svn": _rows(("commit|ci", "push")),
    "hg": _rows(("push", "push")),
    "jj": _rows(("git push", "push")),
    "gt": _rows(("submit|ss", "pull-request")),
    "pip pipx": _rows((r"uninstall (?:\S+ ){0,9}jev[-_]server", "settings")),
}
DETAILS = {
    "gh workflow run": "start a workflow on GitHub",
    "gh secret set": "set a secret on GitHub",
    "gh variable set": "set a variable on GitHub",
    "gh repo edit": "change the repository's settings on GitHub",
}
"""For the commands of which "write to another host" says too little."""
ROWS = {program: rows for programs, rows in TABLE.items() for program in programs.split()}

HOUSEKEEPING = ("gh run ", "gh label create", "gh label edit", "glab ci retry", "glab label create")
"""The writes to a repository's host that are as routine as a comment."""

VALUED = frozenset(
    (
        *("-n", "--namespace", "--context", "--kubeconfig", "--kube-context", "--profile", "--region", "--project"),
        *("-R", "--repo", "-C", "--prefix", "--filter", "-w", "--workspace", "--cwd", "--endpoint-url", "--env-file"),
        *("--body", "-b", "--title", "--notes", "--message", "--token", "--password", "--otp", "--exclude"),
        *("--include", "--acl", "-h", "--host", "-a", "--app", "--project-name", "--output", "-o"),
        *("--tests", "-H"),
    )
)
"""Options whose value must not be taken for a subcommand."""
COMPOSE_VALUED = VALUED | {"-f", "--file", "-p"}
