from tests.real_editors.agent import environment
from tests.real_editors.editor import CACHE, HERE, PLUGINS, edit_after_a_pass, rerun, running


def test_an_edit_after_a_pass_is_marked_until_the_rerun(agent, tmp_path):
    script = [HERE / "neovim.lua", PLUGINS / "neovim", "cart.py"]
    command = [CACHE / "neovim/bin/nvim", "--clean", "--headless", "-l", *script]
    with running(command, agent.folder, environment(tmp_path)) as editor:
        editor.shows(health="OK jev-server")
        edit_after_a_pass(agent, editor)
        editor.shows(view="unproven     cart.py")

        text = "Cap it at 50%\n%{1} <b>"
        agent.send("todo/updated", items=[{"content": text, "status": "pending"}])
        editor.shows(view=text.replace("\n", " "))
        rerun(agent, editor)
        agent.send("stop/reached", stopId="1", finalText="The cap is still to do.", cause="completed")
        editor.shows(view="tested       cart.py", notified="jev: ✓")
