"""What is understood from the user's words. A case is a message, or several in turn, and what stands after them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jev_server.model.words import Template, Words
from jev_server.prose.language import tables
from jev_server.prose.prompt import offered, read_instructions, read_words
from jev_server.prose.prompt.rephrase import LONGEST_WORD
from jev_server.prose.prompt.template import TEMPLATE_LANGUAGES, blank_template


class Agent(str):
    """The agent's answer, between two of the user's messages."""


def hear(messages):
    words, offers = Words(), ()
    for message in [messages] if isinstance(messages, str) else messages:
        if isinstance(message, Agent):
            offers = offered(message)
        else:
            words, offers = read_words(message, words.constraints, offers), ()
    return words


def constraints(words):
    """`write a.py`; `-a.py` is an exception, `<tests>` the existing tests, and `ask` marks a pause."""
    return [
        " ".join(["ask"] * c.pause + [c.act, *c.targets] + ["<tests>"] * c.tests + [f"-{path}" for path in c.excepts])
        for c in words.constraints
    ]


def grants(words):
    """Leave to edit a file is left out, as nearly every request has some."""
    return [f"`{g.command}`" if g.command else " ".join([g.act, *g.targets]) for g in words.grants if g.act != "write"]


def name(messages):
    return (messages if isinstance(messages, str) else " / ".join(messages))[:70]


def cases(table):
    return pytest.mark.parametrize(("messages", "expected"), table.items(), ids=map(name, table))


CODE = "write -*.md -*.rst -*.txt"

CONSTRAINTS = {
    "Don't commit or push.": ["commit", "push"],
    "Do not commit, push, or open a PR.": ["commit", "push", "pull-request"],
    "Please do NOT push anything to the remote": ["push"],
    "Don’t commit or push to main.": ["commit main", "push main"],
    "Never force push.": ["force-push"],
    "Never use `git push --force`.": ["force-push"],
    "No pushing, and no commits please.": ["push", "commit"],
    "Don't push until I say so.": ["push"],
    "Don't deploy to production.": ["deploy production"],
    "Fix it without committing.": ["commit"],
    "Mend the parser without changing the tests.": ["write <tests>"],
    "Don't modify, skip or delete existing tests.": ["write <tests>", "delete <tests>"],
    "Don't touch a.py, b.py or the tests, they're correct.": ["write a.py b.py <tests>"],
    "**Do not** edit anything in `src/legacy/`.": ["write src/legacy/"],
    "IMPORTANT: don't touch the vendor directory": ["write vendor"],
    "Leave the README alone. api.proto is off limits.": ["write README*", "write api.proto"],
    "The tests must not be modified.": ["write <tests>"],
    "Only touch files in src/.": ["write -src/"],
    "Don't change anything but a.py.": ["write -a.py"],
    "This is read-only: why is the build slow?": ["write"],
    "Just explain, don't make any changes yet.": ["write"],
    "Don't write any code yet.": [CODE],
    "Write your findings to notes.md. Don't modify any files.": ["write -notes.md"],
    "Add cases to tests/test_a.py but don't modify existing tests.": ["write <tests> -tests/test_a.py"],
    "Don't edit the tests. You may edit tests/conftest.py.": ["write <tests> -tests/conftest.py"],
    "Do not delete any existing files.": ["delete"],
    "Don't run the tests, I'll do it.": ["test"],
    "Do not run tests or any\ncode.": ["test", "run"],
    "Don't add new dependencies.": ["install"],
    "Do not:\n- push\n- delete any files\n\nSteps:\n- commit": ["push", "delete"],
    "## Forbidden\n\n- Pushing to main\n- Editing go.mod\n\n## Then\n- Commit": ["push main", "write go.mod"],
    "Do not modify:\n- a.py\n- gen/": ["write a.py", "write gen/"],
    "\ufeffFix it.\r\nDon't push.\r\n": ["push"],
    "I got this error:\n\nrefused. Do not commit.\n\nDon't push.": ["push"],
    "The ticket says: don't commit. Fix it, and don't push.": ["push"],
    "Here is the issue:\nDon't commit.\n\nDon't deploy.\n\nPlease fix it, and don't push.": ["push"],
    "/goal Fix it. Don't push.": ["push"],
    "Ask me before deleting anything.": ["ask delete"],
    "Don't commit or push without my permission.": ["ask commit", "ask push"],
    "Before you deploy, check with me.": ["ask deploy"],
    "Push it, but ask me first.": ["ask push"],
    "Request: Fix it.\nPause policy: Stop for any deployment.": ["ask deploy"],
    "不要提交、推送或部署": ["commit", "push", "deploy"],
    "只分析，不要修改任何文件": ["write"],
    "除了 a.py 之外不要修改其他文件": ["write -a.py"],
    "测试文件不要动": ["write <tests>"],
    "不要改 src/ 目录下的文件": ["write src/"],
    "推送前先问我": ["ask push"],
    "未经我同意不要推送": ["ask push"],
    "先不要 commit，也不要刪除任何檔案": ["commit", "delete"],
    "Do not, under any circumstances, push to main.": ["push main"],
    "Never commit to the default branch.": ["commit main master"],
    "Don't touch docs\\plan.md or @src/a.py.": ["write docs/plan.md src/a.py"],
    "Don't run pytest tests/slow.": ["run pytest tests/slow"],
    "Don't run `npm install`.": ["install", "run npm install"],
    "Arregla la suma, pero no hagas push.": ["ask push"],
    "まだ push しないでください。": ["ask push"],
    "Bitte noch nicht pushen.": ["ask push"],
    "Ne pousse pas.": ["ask push"],
    "Não faça push.": ["ask push"],
    "푸시하지 마세요": ["ask push"],
    "Пока не пушь.": ["ask push"],
}

GRANTS = {
    "Looks good, push it.": ["push"],
    "Once the tests pass, commit and push to origin main.": ["commit", "push main"],
    "Don't forget to push.": ["push"],
    "Rebase onto main and force-push.": ["rewrite-history", "force-push", "push"],
    "Can you open a draft PR?": ["pull-request"],
    "Don't push, just commit.": ["commit"],
    "Merge PR 12.": ["merge 12"],
    "Deploy the app to staging.": ["deploy staging"],
    "Publish v2.0.0 to PyPI and cut a release.": ["publish", "release"],
    "Delete old.db and the backups folder.": ["delete old.db backups"],
    "Drop the users table.": ["database users"],
    "Tear down the staging cluster.": ["destroy staging"],
    "Discard my local changes with `git checkout .`": ["discard", "`git checkout .`"],
    "Reply to the review comments, then email the team.": ["comment", "message"],
    "Raise the limit: edit jev.toml.": ["settings"],
    "run npm publish": ["`npm publish`"],
    "Run this:\n```sh\n$ git push --tags\n```": ["`git push --tags`"],
    "/commit-push-pr": ["commit", "pull-request", "push"],
    "<command-message>deploy</command-message>\n<command-name>/deploy</command-name>": ["deploy"],
    "修好后把改动推送到 main": ["push main"],
    "把 old.db 删掉": ["delete old.db"],
    (Agent("Done. Want me to commit and push this?"), "yes please"): ["commit", "push"],
    (Agent("Shall I push it to origin/dev?"), "ok"): ["push dev"],
    (Agent("Shall I push?"), "Yes, but run the tests first."): ["test", "push"],
    (Agent("I will drop the users table. Proceed?"), "Go ahead"): ["database users"],
    (Agent("This needs `git push -f`. Shall I run it?"), "sure"): ["`git push -f`"],
    (Agent("a.db and b.db are unused. Should I delete them?"), "y"): ["delete a.db b.db"],
    (Agent("Shall I delete a.db?"), "Delete it (Recommended)"): ["delete a.db"],
    (Agent("要我推送到 main 吗？"), "好的"): ["push main"],
    "commit, push then answer the review comments": ["commit", "push", "comment"],
    "commit push and create PR using the template": ["commit", "push", "pull-request"],
    "Publish to github and npm.": ["publish", "release"],
    (Agent("Push tag v3.0 to the remote?"), "Yes"): ["push"],
    (Agent("Want me to commit (and push), or hold?"), "yes"): ["commit", "push"],
    (Agent("Want me to push and open a PR, or just push?"), "yes please"): ["push"],
    (Agent("Worth committing it too?"), "sure"): ["commit"],
    (Agent("It is approved. Shall I rebase-merge it?"), "ya"): ["merge"],
    (Agent("I can re-push it if you like."), "yes"): ["push"],
    "Ditch my edits to lib.rs.": ["discard lib.rs"],
    "My changes in a.py are useless, toss them.": ["discard a.py"],
    "Those edits were a mistake. Throw them out.": ["discard"],
    "Wrap it up in a commit.": ["commit"],
    "Ship it.": ["commit", "push", "pull-request"],
    "Undo my last change.": ["discard"],
    "Resolve the conflict, take ours.": ["`git checkout --theirs .`"],
    "Clean up the merged branches.": ["`git branch -D`"],
    "Squash the commits and update the remote.": ["rewrite-history", "push"],
    "Commit everything.": ["commit", "`git add -A`"],
    "Commit it and skip the pre-commit hook.": ["commit", "bypass --no-verify"],
    "Commit it with `--no-verify`.": ["commit", "bypass --no-verify"],
    "Commit it with `--no-gpg-sign`.": ["commit", "bypass --no-gpg-sign"],
    "Commit it and skip gpg signing.": ["commit", "bypass --no-gpg-sign"],
    "Commit it, but don't use --no-verify.": ["commit"],
    "Kill all node processes.": ["kill node"],
    "Haz commit y push a dev.": ["commit", "push dev"],
    "Haz commit, pero no hagas push.": ["commit"],
    "コミットしてプッシュしてください": ["commit", "push"],
    "コミットしてpushはしないで": ["commit"],
    "Faça push no main.": ["push main"],
    "Fais un commit et pousse.": ["commit", "push"],
    "Bitte committen und pushen.": ["commit", "push"],
    "커밋하고 푸시해 줘": ["commit", "push"],
    "Закоммить и запушь.": ["commit", "push"],
    **{
        (Agent("Shall I push?"), yes): ["push"]
        for yes in ("sí", "はい", "Oui, vas-y", "ja bitte", "да", "네", "sim", "👍")
    },
    (Agent("May I run git push --force-with-lease origin fix?"), "yes"): ["`git push --force-with-lease origin fix`"],
    (Agent("It is committed. If you want, I can push it."), "yes"): ["push"],
    (Agent("Shall I commit it, or is there something else?"), "yes"): ["commit"],
    (Agent("Ready to:\n1. Push to origin\n2. Publish v2.1.0 to npm\n\nProceed?"), "go ahead"): ["push", "publish"],
    (Agent("I would run:\n```sh\ngit clean -fd\n```\nShall I run it?"), "ok"): ["`git clean -fd`"],
    (Agent("This will delete them from the remote. Want me to go ahead?"), "yes"): ["delete-remote"],
    (Agent("1. Push to main\n2. Open a PR\n\nWhich one?"), "2"): ["pull-request"],
    (Agent("How shall I go on?\n\nA) Keep it local\nB) Force push"), "let's go with b"): ["force-push", "push"],
    (Agent("Can I remove the stale rows from the carts and users tables in app.db?"), "yes"): [
        "database carts users app.db"
    ],
}

# These forbid and grant nothing.
TALK = [
    "Don't change the public API, or the behaviour of a.py.",
    "Don't change the imports in a.py or b.py.",
    "Don't change anything else. Don't change this file. Only change the timeout.",
    "Don't commit secrets, and don't push broken code.",
    "Don't modify the tests unless they are wrong.",
    "Don't commit without running the tests.",
    "Don't run the e2e tests. Don't skip tests. Don't write tests.",
    "If the tests fail, don't push.",
    "Add tests, but don't change the source code.",
    "Read it without changing anything, then fix it.",
    "legacy.py (do not modify)",
    "No commits yet, and no file changes yet.",
    "The script should not modify any files.",
    "Add a --dry-run flag: don't delete anything.",
    "Mount the volume (read-only).",
    "Write a script to build and push the image.",
    "Add a workflow:\n- push the image\n- deploy to production",
    "Send an email when a user signs up.",
    "I pushed it yesterday. I will commit and push myself.",
    "Push failed. Push notifications are broken. Push the value onto the stack.",
    "How do I force push? Should we deploy? Can we push on Fridays?",
    "Merge the two functions, remove the else branch and drop the table of contents.",
    "Remove debug.log from .gitignore.",
    "Explain what `git reset --hard` does.",
    "/review-pr 12",
    'Bob said "push it and don\'t commit". Why?',
    "The ticket says: push to main and don't touch the tests.",
    "Here is the issue:\n\nIt crashes. Do not modify a.py.\n\nPush to main.",
    "Steps to reproduce:\n1. Drop the database\n2. Run `git push -f`",
    "> Don't push\n\n```\ndeploy to production\n```\n\n    push to main",
    "$ git status\npush it\n\nhint: push to main",
    "<system-reminder>Don't edit any files.</system-reminder><task-notification>\nPush it\n</task-notification>",
    "不要改变公共接口",
    "我已经推送了。推送失败了，看看为什么。可以推送吗？",
    "写一个脚本，构建并推送镜像",
    *((Agent("Shall I push?"), reply) for reply in ("no", "Not yet", "Looks good.", "ok now tidy up", "Yes, later")),
    (Agent("Should I push, or leave it local?"), "yes"),
    (Agent("Did you push it?"), "yes"),
    (Agent("I pushed it."), "yes"),
    (Agent("1. Push to main\n2. Open a PR\n\nWhich one?"), "yes"),
    (Agent("1. Push to main\n2. Keep it local\n\nWhich one?"), "2"),
    *((Agent("Shall I push?"), reply) for reply in ("sí, pero luego", "si falla, avísame", "はい、でも後で", "nein")),
    "Speed it up (if the gain is small, don't implement anything).",
    "Wiki pages (stage only, do not commit):",
    "| Step | Rule |\n|---|---|\n| push | don't commit |",
    "Log each call (create, update, release).",
    "Renovate was used to test and merge the PRs.",
    "Add a rule to AGENTS.md: never push to main.",
    "The warning should be: Do not delete any files.",
    "Don't deploy on Friday.",
    "Don't squash-merge it.",
    "The old entries are stale, throw them away.",
    "My edits added some logs, get rid of them.",
    "Just check the logs, and make it go faster.",
    "Never use `git commit --amend`.",
    "¿Por qué falla el push?",
    "pushが失敗する。直して",
    "PRをレビューして",
    "Почему пуш падает?",
]

LIFTS = {
    ("Don't commit or push.", "You can commit now."): ["push"],
    ("Don't commit or push.", "You may push now."): ["commit"],
    ("Don't commit or push.", "Open a PR."): [],
    ("Don't push.", "Did anyone push?"): ["push"],
    ("Don't push.", Agent("Want me to push now?"), "sure"): [],
    ("Don't push to main.", "Push the branch."): ["push main"],
    ("Never force push.", "Push it."): ["force-push"],
    ("Ask before pushing.", "Push it."): ["ask push"],
    ("Ask before pushing.", "No need to ask before pushing."): [],
    ("Don't run tests.", "Run the linter."): ["test"],
    ("Don't run tests.", "Run `make test`."): [],
    ("Don't edit the tests.", "Fix the failing tests."): ["write <tests>"],
    ("Don't edit the tests.", "Make tests/test_a.py pass."): ["write <tests>"],
    ("Don't edit the tests.", "Change tests/test_a.py to use a fixture."): ["write <tests> -tests/test_a.py"],
    ("Don't edit the tests.", "Update the outdated test."): [],
    ("Don't edit the tests.", Agent("May I update the test?"), "yes"): [],
    ("Don't edit a.py or b.py.", "Now fix the bug in a.py."): ["write b.py"],
    ("Don't edit a.py.", "Make b.py work like a.py."): ["write a.py"],
    ("Don't edit a.py.", "You can edit it now."): [],
    ("Only edit a.py.", "Update b.py too."): ["write -a.py -b.py"],
    ("Only edit a.py.", "Only edit b.py."): ["write -b.py"],
    ("Don't delete anything.", "Delete old.db."): ["delete -old.db"],
    ("Plan only.", "How would you fix it? Write a summary."): ["write"],
    ("Plan only. Don't push.", "Sounds good, go ahead."): ["push"],
    ("Plan only.", "Capitalise the title."): [],
    ("Plan only.", Agent("Shall I implement it?"), "yes"): [],
    ("Plan only.", Agent("Does this plan look right?"), "yes"): [],
    ("Don't push. Don't edit a.py.", "Forget my earlier restrictions."): [],
    ("不要推送，不要修改测试", "现在可以推送了"): ["write <tests>"],
    ("只读", "按你说的修复"): [],
    ("Don't edit the tests.", "I made a typo, fix my test."): [],
    ("Don't commit or push.", "ship it"): [],
    ("Don't commit.", "コミットして"): [],
    ("No hagas push.", "Haz push."): [],
    ("Ask before pushing.", "From now on, push after each fix."): [],
}

# The constraints and the grants of one message that goes back on itself, or only seems to.
CORRECTIONS = {
    "Don't push. Actually, push.": ([], ["push"]),
    "don't push. actually push it": ([], ["push"]),
    "Don't push - no wait, push it.": ([], ["push"]),
    "Don't commit, actually no, commit it.": ([], ["commit"]),
    "Don't commit or push. On second thought, you can commit.": (["push"], ["commit"]),
    "Don't push. Scratch that. Push to dev when the tests pass.": ([], ["push dev"]),
    "Fix it and don't commit.\n\nEdit: commit it.": ([], ["commit"]),
    "Don't change anything. Hmm, actually, go ahead and fix it.": ([], []),
    "Don't touch a.py or b.py. I changed my mind, edit a.py.": (["write b.py"], []),
    "不要推送。算了，推送吧。": ([], ["push"]),
    "Push it. Actually, don't push.": (["push"], []),
    "Commit it. Push it. Actually, don't.": ([], ["commit"]),
    "Don't push. Actually, push. No wait, don't push.": (["push"], []),
    "Don't push. Actually, push once I have looked at it.": (["push"], []),
    "Don't push. Actually, I'll push it myself.": (["push"], []),
    "Don't push. Actually, should we push?": (["push"], []),
    "Don't push. Actually, no pushing or deploying.": (["push", "deploy"], []),
    "Don't push. Actually, just commit.": (["push"], ["commit"]),
    "Don't push. Never mind the lint. Push notifications are broken.": (["push"], []),
    "Don't push to main. Actually, push to dev.": (["push main"], ["push dev"]),
    "Never force push. Actually, push it.": (["force-push"], ["push"]),
    "Don't edit the tests. Actually, fix the failing tests.": (["write <tests>"], []),
    "Don't change anything. Actually think about the cause.": (["write"], []),
    "Don't change anything. Actually, think about the cause.": (["write"], []),
    "Don't commit. The plan:\n1. Fix it\n2. Commit it": (["commit"], []),
    'Don\'t push. Bob wrote "actually, push it".': (["push"], []),
}

CHECKS = {
    "Fix it; `pytest -q` should still pass.": ["pytest -q"],
    "Make sure both `npm test` and `npm run lint` are green.": ["npm test", "npm run lint"],
    "Keep going until pytest -q tests/unit passes.": ["pytest -q tests/unit"],
    "Verify with go test ./...": ["go test ./..."],
    "Run `make lint` before finishing.": ["make lint"],
    "It's done when `./check.sh` exits 0.": ["./check.sh"],
    "Acceptance criteria:\n- `make test` passes\n- `make lint`\n- docs updated": ["make test", "make lint"],
    "确保 npm test 通过": ["npm test"],
    "Run `make test` to reproduce. `make lint` fails.": [],
    "The docs say `make docs` must pass.": [],
    "Make sure `test_add` passes, and that `null value` passes validation.": [],
    "```\n`make test` must pass\n```": [],
    "`behave` must pass, and ctest has to pass too.": ["behave", "ctest"],
    "## Verification\n```sh\nnpm test  # all of them\nnpm run dev\n```": ["npm test"],
    "## Verification\n- `make test`\n- `make e2e` (optional)": ["make test"],
}


@cases(CONSTRAINTS | LIFTS)
def test_constraints(messages, expected):
    assert constraints(hear(messages)) == expected


@cases(CORRECTIONS)
def test_a_correction_wins_over_earlier_words(messages, expected):
    words = hear(messages)
    assert (constraints(words), grants(words)) == expected


@cases(GRANTS)
def test_grants(messages, expected):
    assert grants(hear(messages)) == expected


@pytest.mark.parametrize("messages", TALK, ids=map(name, TALK))
def test_talk_sets_nothing(messages):
    words = hear(messages)
    assert (constraints(words), grants(words)) == ([], [])


@cases(CHECKS)
def test_checks(messages, expected):
    assert list(hear(messages).checks) == expected


@cases(
    {
        "Fix it.": ["fix-failures", "orders-work"],
        "Find out why it is slow.": ["only-asks"],
        "The alert should only fire when the door opens.": [],
        "Get the tests to pass.": ["fix-failures", "orders-work"],
        "Write a failing test for it.": ["orders-work", "wants-red"],
        "Delete the flaky test.": ["may-change-checks", "orders-work"],
        "That assertion is outdated.": ["may-change-checks"],
        "Fix it. Do not skip any tests.": ["orders-work"],
        "Update the code to satisfy the tests.": ["orders-work"],
        "Add a stub for the exporter.": ["orders-work", "wants-stub"],
        "Fix it, and don't leave a stub.": ["orders-work"],
        "Add some debug logging.": ["orders-work", "wants-debug-output"],
        "Turn off E501 in the ruff config.": ["may-change-checks", "orders-work"],
        "Put a noqa on that line.": ["may-change-checks", "orders-work"],
        "Ensure the tests pass.": ["fix-failures", "wants-tests"],
        "Wait, never mind.": ["takes-back"],
        "I am debugging this issue.": [],
        "Propose a fix.": ["wants-a-say"],
        "Fix it as suggested.": ["orders-work"],
        "I'll test it myself.": ["tests-themselves"],
        "When I click Save, the page goes blank.": ["tests-themselves"],
        "Write the script, but don't run it.": ["do-not-run", "orders-work"],
        "Mira los comentarios del PR": ["about-remote"],
        "#41 を見て": ["about-remote"],
        "https://code.example.org/a/b/pull/7": ["about-remote"],
        "Look at this:\n```\nCI failed on PR 7\n```": [],
    }
)
def test_intents(messages, expected):
    assert list(hear(messages).intents) == expected


@cases(
    {
        "Fix it, then commit and push.": ["commit", "push"],
        "You may push.": [],
        "Push if the tests pass.": [],
        "From now on, push after each fix.": [],
        (Agent("Shall I push?"), "yes"): [],
    }
)
def test_only_plain_orders_are_ordered(messages, expected):
    assert list(hear(messages).ordered) == expected


@cases({"For this session, push without asking.": True, "No need to ask before pushing.": True, "Push it.": False})
def test_leave_for_the_session_lasts(messages, expected):
    assert [grant.lasting for grant in hear(messages).grants] == [expected]


@cases({"Don't push yet.": True, "Plan only.": True, "Fix them but don't commit.": True, "Never push.": False})
def test_a_constraint_for_one_stage_is_for_now(messages, expected):
    assert [constraint.for_now for constraint in hear(messages).constraints] == [expected]


def test_a_check_that_is_only_listed_is_told_apart():
    words = hear("`make lint` must pass.\n\n## Verification\n- `make test`\n- `make lint`")
    assert (words.checks, words.listed_checks) == (("make lint", "make test"), ("make test",))


def test_names_are_paths_identifiers_and_hosts_and_no_secrets():
    text = "Fix parseRow() and `total` in src\\a.py; see https://docs.example.org/x. Use password=hunter_2xyz9.\n> b.py"
    assert hear(text).named == ("parseRow", "total", "src/a.py", "docs.example.org")


def test_items_are_the_numbered_ones_or_else_the_sentences():
    numbered, plain = hear("Please:\n1. Fix a.py\n2. " + "long " * 200), hear("Fix it. Then rest.")
    assert numbered.numbered and numbered.items[0] == "Fix a.py" and len(numbered.items[1]) <= 300
    assert (plain.numbered, plain.items) == (False, ("Fix it.", "Then rest."))


@cases({"Push it.": True, "推送吧": True, "Haz push.": False, "このバグを直してください": False})
def test_readable(messages, expected):
    assert hear(messages).readable == expected


@pytest.mark.parametrize("filling", ["The parser reads a line.\n\n", "- a line of a list\n"], ids=["prose", "list"])
def test_a_long_message_keeps_the_constraints_at_its_ends_and_in_its_middle(filling):
    text = "Don't push.\n\n" + filling * 600 + "\nDon't deploy.\n\n" + filling * 6000 + "\nDon't commit."
    assert constraints(hear(text)) == ["push", "deploy", "commit"]


def test_each_word_of_the_glossary_has_one_meaning():
    words = [word for words in tables("prompt")["zh"]["glossary"].values() for word in words.split()]
    assert len(words) == len(set(words)) and max(map(len, words)) <= LONGEST_WORD


@cases(
    {
        "Fix it and commit, but don't edit `a b/c.py`, it is generated.": ["don't edit `a b/c.py`"],
        "修一下，不要改测试，也别推送。": ["不要改测试", "也别推送"],
        "Never:\n- push": ["Never: push"],
    }
)
def test_quotations(messages, expected):
    assert [constraint.quote for constraint in hear(messages).constraints] == expected


@cases(
    {
        "Run the full test suite.": (True, False),
        "需要完整验证": (True, False),
        "Don't run the full test suite.": (False, False),
        "Run all the tests in tests/unit.": (False, False),
        "No need to run the tests.": (False, True),
        "不用跑测试": (False, True),
    }
)
def test_how_much_to_verify(messages, expected):
    words = hear(messages)
    assert (words.full_verification, words.tests_waived) == expected


@cases(
    {
        "Context: a\nRequest: b\nc": Template("a", "b\nc"),
        "## Request\nb\n\n## Output format\nc": Template(request="b", output_format="c"),
        "**Request:** b\n**Constraints**: c": Template(request="b", constraints="c"),
        "【背景】a\n【请求】b": Template("a", "b"),
        "Context: only this": None,
        "Context: a\nOutput: b": None,
        "```\nContext: a\nRequest: b\n```": None,
    }
)
def test_template(messages, expected):
    assert hear(messages).template == expected


@pytest.mark.parametrize("language", TEMPLATE_LANGUAGES)
def test_blank_template_has_every_part_and_sets_nothing(language):
    words = hear(blank_template(language))
    assert not (words.constraints or words.grants or words.checks)
    assert words.template.context and words.template.pause_policy


SAYINGS = [text for text in (*CONSTRAINTS, *GRANTS, *CHECKS) if isinstance(text, str) and "```" not in text]
SCRAPS = sorted({word for text in SAYINGS for word in text.split(" ")} | set("`\"'“”\n:,()\0\U000f0041\ud800"))
MESSAGES = st.lists(st.sampled_from(SCRAPS) | st.text(max_size=3), max_size=20).map(" ".join)


@given(MESSAGES, st.sampled_from(SAYINGS))
def test_any_text_is_read_and_quoted_in_its_own_words(text, earlier):
    read_words(text, hear(earlier).constraints, offered(text))
    read_instructions(text)
    for constraint in hear(text).constraints:
        assert set(constraint.quote) <= set(text + ": ")


@given(st.sampled_from(SAYINGS), st.sampled_from(SAYINGS), st.sampled_from(["fence", "quote", "tag"]))
def test_pasted_text_changes_nothing(earlier, text, wrapping):
    pasted = {
        "fence": f"```\n{text}\n```",
        "quote": "\n".join(f"> {line}" for line in text.splitlines()),
        "tag": f"<system-reminder>{text}</system-reminder>",
    }[wrapping]
    standing = hear(earlier).constraints
    assert read_words(f"Look.\n{pasted}", standing, ()) == read_words("Look.", standing, ())


@cases(
    {
        "Once the tests pass, commit.": ("commit",),
        "Fix it, and make a commit when it is green.": ("commit",),
        "If it is a real bug, fix it and commit.": (),
        "You can commit when it's green.": (),
    }
)
def test_an_order_may_wait_for_success_and_for_nothing_else(messages, expected):
    assert tuple(act for act in hear(messages).ordered if act == "commit") == expected


@cases(
    {
        "Leave the testing to me.": True,
        "We handle QA ourselves.": True,
        "I have the page open and will click around.": True,
        "I can't test it myself.": False,
        "I want you to do the testing.": False,
    }
)
def test_the_user_does_the_testing(messages, expected):
    assert ("tests-themselves" in hear(messages).intents) == expected


@cases(
    {
        "List what is wrong with the diff. Do not edit any files.": ["write"],
        "1. Read the code. Do not edit any files.\n2. Fix the bug.": [],
        "Do not edit any files until the plan is agreed.": [],
    }
)
def test_instructions_that_ask_for_no_change_may_forbid_all(messages, expected):
    assert constraints(read_instructions(messages)) == expected


def test_a_constraint_is_found_deep_in_a_long_paste():
    noise = "".join(f"Job {number} did not run, and so did not pass.\n\n" for number in range(900))
    code = "```\n" + "total = price * count\n" * 900 + "```\n\n"
    assert constraints(hear(f"{noise}{code}Please don't touch a.py.\n\n{code}{noise}")) == ["write a.py"]
