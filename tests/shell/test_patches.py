"""The one patch parser."""

import pytest

from jev_server.model.commands import UNKNOWN, Effect
from jev_server.shell.patches import patch_effects

ENVELOPE = """*** Begin Patch
*** Add File: new.py
+a = 1
*** Update File: old.py
@@ def one():
 keep
-two
+2
@@
-three
+3
*** Update File: here.py
*** Move to: there.py
@@
-x
+y
*** Delete File: gone.py
*** End Patch"""
UNIFIED = """diff --git a/new.py b/new.py
--- /dev/null
+++ b/new.py
@@ -0,0 +1 @@
+a = 1
diff --git a/old.py b/old.py
--- a/old.py
+++ b/old.py
@@ -1,2 +1,2 @@
 keep
-two
+2
@@ -9 +9 @@
-three
+3
\\ No newline at end of file
diff --git a/here.py b/there.py
rename from here.py
rename to there.py
--- a/here.py
+++ b/there.py
@@ -1 +1 @@
-x
+y
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-z
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("patch", [ENVELOPE, UNIFIED], ids=["envelope", "unified"])
def test_both_formats_give_the_same_effects(patch, newline):
    assert patch_effects(patch.replace("\n", newline)) == [
        Effect("write", "new.py", text="a = 1\n"),
        Effect("edit", "old.py", text="keep\n2\n", old="keep\ntwo\n"),
        Effect("edit", "old.py", text="3\n", old="three\n"),
        Effect("move", "there.py", source="here.py"),
        Effect("edit", "there.py", text="y\n", old="x\n"),
        Effect("delete", "gone.py"),
    ]


def test_a_patch_that_cannot_be_read_edits_an_unknown_file():
    assert patch_effects("nonsense") == [Effect("edit", "./" + UNKNOWN)]
