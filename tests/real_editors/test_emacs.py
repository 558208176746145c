from tests.real_editors.agent import environment
from tests.real_editors.editor import CACHE, HERE, PLUGINS, edit_after_a_pass, rerun, running


def test_an_edit_after_a_pass_is_marked_until_the_rerun(agent, tmp_path):
    command = [CACHE / "emacs/bin/emacs", "--batch", "-L", PLUGINS / "emacs", "-l", HERE / "emacs.el", "cart.py"]
    with running(command, agent.folder, environment(tmp_path)) as editor:
        edit_after_a_pass(agent, editor)
        rerun(agent, editor)
