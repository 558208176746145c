"""The verbs that open a clause."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# With a ban, these cover the whole of the file that they name.
EDITS = _words("modify change edit touch alter update rewrite overwrite write tamper mess")
# Asked for, these mean that files will change.
CHANGES = EDITS | _words(
    "fix implement add create make apply refactor rename move replace correct patch convert migrate extract simplify"
    " tidy clean format reformat bump upgrade downgrade revert put insert append set build generate regenerate adjust"
    " improve optimize optimise split inline port address resolve handle repair rework reword swap switch document"
    " introduce wire enable disable save extend finish complete restructure tweak solve use sort get mark"
)
DELETES = _words("delete remove rm erase wipe purge nuke drop clear clean")
ACTS = _words(
    "run rerun re-run execute test install commit push force force-push deploy redeploy ship roll publish release cut"
    " tag merge land squash rebase amend open raise file submit close comment reply respond post leave send email"
    " notify message discard throw reset restore undo truncate flush destroy tear terminate prune upload sync copy"
    " approve do go proceed carry start"
)
OTHERS = _words(
    "tell show explain describe report list read look check verify find review analyze analyse investigate plan"
    " propose suggest summarize summarise ask wait stop keep skip weaken try let give stage continue ensure compile"
)
VERBS = CHANGES | DELETES | ACTS | OTHERS

NOUNS = {
    "commits": "commit",
    "pushes": "push",
    "force-pushes": "force-push",
    "deploys": "deploy",
    "deployment": "deploy",
    "deployments": "deploy",
    "releases": "release",
    "merges": "merge",
    "installs": "install",
    "deletes": "delete",
    "deletion": "delete",
    "deletions": "delete",
    "edits": "edit",
    "changes": "change",
    "modifications": "modify",
}


def base_form(word: str) -> str | None:
    """The verb behind "pushing" or "deployments"."""
    stems = (word[:-3], word[:-3] + "e", word[:-4]) if word.endswith("ing") else (NOUNS.get(word, word),)
    return next((stem for stem in stems if stem in VERBS), None)
