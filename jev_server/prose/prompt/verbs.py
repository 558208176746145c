"""The verbs that open a clause."""

from jev_server.model.text import word_set

# With a ban, these cover the whole of the file that they name.
EDITS = word_set("modify change edit touch alter update rewrite overwrite write tamper mess")
# Asked for, these mean that files will change.
CHANGES = EDITS | word_set(
    "fix implement add create make apply refactor rename move replace correct patch convert migrate extract simplify"
    " tidy clean format reformat bump upgrade downgrade revert put insert append set build generate regenerate adjust"
    " improve optimize optimise split inline port address resolve handle repair rework reword swap switch document"
    " introduce wire enable disable save extend finish complete restructure tweak solve use sort get mark"
)
DELETES = word_set("delete remove rm erase wipe purge nuke drop clear clean")
ACTS = word_set(
    "run rerun re-run execute test install commit push force force-push deploy redeploy ship roll publish release cut"
    " tag merge land squash rebase amend open raise file submit close comment reply respond post leave send email"
    " notify message discard throw reset restore undo truncate flush destroy tear terminate prune upload sync copy"
    " approve do go proceed carry start"
)
OTHERS = word_set(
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
