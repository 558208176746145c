"""The journal looks for secrets only in facts that say that they may hold one."""

import attrs
import pytest

from jev_server.model.calls import OpenCall
from jev_server.model.facts.work import CallOpened
from jev_server.model.words import Grant
from jev_server.store.journal import Journal

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
TEXTS = {
    "new_paths": (f"/shop/{TOKEN}",),
    "asked": (Grant("push", command=f"git push https://{TOKEN}@example.com/shop"),),
    "found": {"/shop/a.py": TOKEN},
}


@pytest.mark.parametrize("field", [field.name for field in attrs.fields(OpenCall) if field.type not in (int, bool)])
def test_each_text_of_an_open_call_is_masked(field, tmp_path):
    journal = Journal(tmp_path, "s")
    journal.open(create=True)
    journal.append("tool/preExecute", [CallOpened("c", OpenCall(1, **{field: TEXTS[field]}))])
    journal.close()
    assert "CallOpened" in (stored := journal.path.read_text()) and TOKEN not in stored
