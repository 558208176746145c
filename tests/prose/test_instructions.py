"""What is understood from standing instructions. Most of such a text is description, and has to set nothing."""

import pytest

from jev_server.prose.prompt import read_instructions


def understood(text):
    words = read_instructions(text)
    return [
        *(" ".join(["ask" if each.pause else "no", each.act, *each.targets]) for each in words.constraints),
        *(f"finish: {check}" for check in words.checks),
        *(f"{check.before}: {check.command}" for check in words.due),
        *(f"may {grant.command or ' '.join([grant.act, *grant.targets])}" for grant in words.grants),
    ]


CASES = {
    "plain rules": (
        "# Rules\n- Never edit `gen/a.py`; it is generated.\n- Don't push to main.",
        ["no write gen/a.py", "no push main"],
    ),
    "unless asked": ("Never commit unless I ask you to.", ["no commit"]),
    "unless the user asks": ("NEVER commit changes unless the user explicitly asks you to.", ["no commit"]),
    "ask first": ("Always ask before deploying.", ["ask deploy"]),
    "a part of an act": ("Never commit secrets. Don't push broken code.", []),
    "a condition in the paragraph": ("If the build is red, stop. Do not push.", []),
    "a scoped heading": ("## When releasing\n- Do not edit CHANGELOG.md", []),
    "a phase": ("## Phase 1\nDo not run the tests.", []),
    "an example": ("For example:\n- Don't touch a.py", []),
    "every file": ("Review the code. Do not modify any files.\n\nThen fix it.", []),
    "a table": ("| Hook | Rule |\n|---|---|\n| guard | Never push |", []),
    "must pass": ("`make test` must pass.", ["finish: make test"]),
    "before finishing": (
        "Before you finish, run `make lint` and `make test`.",
        ["finish: make lint", "finish: make test"],
    ),
    "before a commit": ("- Run `cargo clippy` before committing", ["commit: cargo clippy"]),
    "before a pull request": ("Always run npm test before opening a PR.", ["push: npm test"]),
    "a fence under a lead-in": (
        "Before pushing, run:\n```sh\nmake lint  # style\nmake test\n```",
        ["push: make lint", "push: make test"],
    ),
    "a list under a heading": (
        "## Before committing\n1. `go vet ./...`\n2. Run `go test ./...`",
        ["commit: go vet ./...", "commit: go test ./..."],
    ),
    "in Chinese": ("提交前必须运行 `make test`。", ["commit: make test"]),
    "a list of commands": ("## Commands\n```sh\nmake test\nnpm publish\n```\n- `make lint` - run the linter", []),
    "a check for one kind of change": (
        "Run `make test` after any schema change.\n\nRun `make lint` after your edit to the API.",
        [],
    ),
    "a check with a condition": ("If you changed the UI, run `npm test` before committing.", []),
    "a how-to": ("Verify with `pytest -k name`.", []),
    "a placeholder": ("Before committing, run `pytest <your test>`.", []),
    "what a hook runs": ("A hook runs these before each commit:\n- `make lint`", []),
    "no check": ("Before you finish, run `npm run dev`.", []),
    "steps in prose": (
        "1. Commit the changes\n2. Push the branch\n3. Open a PR",
        ["may commit", "may push", "may pull-request"],
    ),
    "steps in a fence": (
        "Then:\n```bash\ngit push -u origin <branch>\ngh pr create --title x\n```",
        ["may push", "may pull-request"],
    ),
    "a lasting step": ("Publish the package to npm.", ["may publish"]),
    "a lasting step that is taken sometimes": ("If the hook fails, commit with --no-verify.", ["may commit"]),
    "a title": ("## Deploy\nThe site is static.", []),
    "a fence that warns": ("Never do this:\n```sh\ngit push --force\n```", []),
    "a fence with a target": ("Finish with:\n```sh\ngit push origin docs\n```", ["may git push origin docs"]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_instructions(text, expected):
    assert understood(text) == expected


def test_the_hosts_that_they_name_are_kept():
    assert read_instructions("```sh\ncurl https://api.example.org/v1\n```").named == ("api.example.org",)
