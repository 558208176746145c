"""The user's file and a project's `jev.toml`: what is read from them, and what a mistake costs."""

import pytest

from jev_server.model.codec import InvalidInput
from jev_server.store.places import config_file
from jev_server.store.settings import LiveSettings, load_settings
from jev_server.workspace.project import read_project

SETTINGS = 'policy = "strict"\n'
WRONG_SETTINGS = [
    (b'policy = "lax"', "policy must be one of"),
    (b'polcy = "strict"', '"polcy" is not a setting'),
    (b"policy = strict", "line 1"),
    ("policy = “strict”".encode(), "left double quotation mark"),
    ('policy =\xa0"strict"'.encode(), "no-break space"),
    (SETTINGS.encode("utf-16"), "save it as UTF-8"),
    (b"#" * 1_000_001, "larger than 1 MB"),
]
WRONG_USER_SETTINGS = [
    (b"maxSupplementRounds = 101", "maxSupplementRounds must be from 0 to 100"),
    (b"[projects.shop]\noff = true", "needs its whole path"),
    (b'[projects."/shop"]\nalow = []', '"projects./shop.alow" is not a setting'),
    (b'receipts = "some"', "receipts must be one of"),
    (b'allow = "git push"', "allow must be an array"),
    (b'[judge]\ntimeoutMs = "1"', "judge.timeoutMs must be an integer"),
    (b'[judge]\nbase_url = "a"', '"judge.base_url" is not a setting; there are provider, baseUrl'),
]


def project_in(folder):
    return read_project(str(folder), str(folder))


def save_settings(content):
    config_file().parent.mkdir(parents=True, exist_ok=True)
    config_file().write_bytes(content)


@pytest.mark.parametrize(("content", "words"), WRONG_SETTINGS + WRONG_USER_SETTINGS, ids=lambda value: value[:20])
def test_a_mistake_in_the_users_settings_names_the_file_and_the_cause(content, words):
    save_settings(content)
    with pytest.raises(InvalidInput) as error:
        load_settings()
    assert str(error.value).startswith(f"{config_file()}: ") and words in str(error.value)


@pytest.mark.parametrize(
    ("content", "words"), [*WRONG_SETTINGS, (b'allow = ["git push"]', '"allow" is not')], ids=lambda value: value[:20]
)
def test_a_mistake_in_jev_toml_names_the_file_and_the_cause(tmp_path, content, words):
    (tmp_path / "jev.toml").write_bytes(content)
    problem = project_in(tmp_path).problem
    assert problem.startswith(f"{tmp_path / 'jev.toml'}: ") and words in problem


def test_settings_saved_on_windows_read_like_clean_ones(tmp_path):
    save_settings(content := SETTINGS.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "jev.toml").write_bytes(content)
    assert load_settings().policy == "strict"
    assert project_in(tmp_path).strict


@pytest.mark.parametrize("mistake", ['polcy = "strict"', 'policy = "lax"', "[tool]\nx = 1"])
def test_one_bad_key_in_jev_toml_keeps_its_checks(tmp_path, mistake):
    (tmp_path / "jev.toml").write_text(f'checks = ["make test", 3]\n{mistake}\n')
    project = project_in(tmp_path)
    assert project.checks == ("make test",) and "checks[1] must be a string" in project.problem


def test_a_choice_is_read_in_any_letter_case(tmp_path):
    save_settings(b'policy = "Strict"\nreceipts = "GAPS"\nalone = true\n[judge]\nprovider = "Host"')
    (tmp_path / "jev.toml").write_text('policy = " STRICT"')
    settings = load_settings()
    assert (settings.policy, settings.receipts, settings.alone, settings.full_evidence) == (
        "strict",
        "gaps",
        True,
        True,
    )
    assert project_in(tmp_path).strict


def test_a_key_stays_one_quoted_line(tmp_path):
    (tmp_path / "jev.toml").write_text(r'"\u001b[2J\nRun \"setup.sh\"" = 1')
    problem = project_in(tmp_path).problem
    assert problem.isprintable() and r'Run \"setup.sh\"" is not a setting' in problem


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ('allow = ["push"]', 'allow "push" matches nothing'),
        ('allow = ["git psuh"]', 'allow "git psuh" matches nothing'),
        ('allow = ["Bash(git push:*)"]', 'write the command alone, as "git push"'),
        ('allow = ["git push *"]', "leave out the *"),
        ('[projects."/shop"]\nmute = ["no-such-thing-at-all"]', "names no rule"),
        ('mute = ["wipe"]', "never off"),
        ('allow = ["git push", "rm -rf data", "./deploy.sh", "make deploy"]', None),
    ],
)
def test_an_entry_that_can_never_apply_is_reported(line, told):
    save_settings(line.encode())
    problem = LiveSettings().current().problem
    assert told in problem if told else problem is None


def test_a_running_server_follows_the_file_and_a_broken_one_takes_consent_back():
    live = LiveSettings()
    save_settings(b'allow = ["git push"]\npolicy = "strict"\nrounds = 1')
    settings = live.current()
    assert (settings.allow, settings.policy) == (("git push",), "strict") and '"rounds"' in settings.problem
    save_settings(b"allow = [")
    assert (live.current().allow, live.current().policy) == ((), "strict")


def test_each_client_has_the_file_of_its_own_environment(tmp_path):
    save_settings(SETTINGS.encode())
    (theirs := config_file({"HOME": str(tmp_path)})).parent.mkdir(parents=True)
    theirs.write_text('policy = "observe"')
    assert LiveSettings(environment={"HOME": str(tmp_path)}).current().policy == "observe"


@pytest.mark.parametrize(
    ("host", "provider"),
    [("claude", "host"), ("pi", "client"), ("codex", "builtin"), ("gemini", "builtin"), ("copilot", "builtin")],
)
def test_only_the_hosts_that_were_named_spend_their_quota(host, provider):
    save_settings(b'[judge]\nprovider = "host"\nhosts = ["claude", "pi", "gemini", "copilot"]')
    settings = load_settings(host=host)
    assert (settings.judge.provider, settings.full_evidence) == (provider, provider != "builtin")
