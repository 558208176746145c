"""What is masked, what is left alone, and that nothing masked reaches a file or a judge."""

import json
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jev_server.model.secrets import MASK, SECRETS, clip, may_hold_secret, redact
from jev_server.store.log import _LogFile
from jev_server.store.places import state_dir
from tests.support.player import Player

BODY = "Qx7Lm2Vb9Rt4Zk8Wn3Hs6Jd1Fg5Pc0Ya7Ue2"
SHORT = "hunter2x"
# In each shape, `@@` stands for a long made-up secret and `%%` for a short one.
SHAPES = r"""
-----BEGIN RSA PRIVATE KEY----- @@ -----END RSA PRIVATE KEY-----
-----BEGIN PGP PRIVATE KEY BLOCK----- @@ -----END PGP PRIVATE KEY BLOCK-----
use ghp_@@ for it
github_pat_11_@@
printf 'a\nghp_@@'
whsec_@@
gsk_@@
dckr_pat_@@
sk_live_@@
sk-@@
sk-ant-api03-@@
密钥sk-proj-@@
xai-@@
glpat-@@
xoxb-1234-5678-@@
ya29.@@
AGE-SECRET-KEY-1@@
npm_@@
hf_@@
AIza@@
AKIAQX7LM2VB9RT4ZK8W
SG.abcdefghijklmnopqrstuv.@@
eyJhbGciOiJub25lIn0.@@.c2ln
bot123456789:AA@@
Bearer @@
curl -H 'Authorization: Basic @@' localhost
{"Authorization": "Token @@"}
Cookie: theme=dark; session=@@
postgres://shop:%%@db/shop
postgres://shop:p@%%@db/shop
redis://:%%@cache
git clone https://@@@example.com/a.git
https://hooks.slack.com/services/T0/B0/@@
https://discord.com/api/webhooks/1/@@
https://example.com/blob?sv=1&sig=@@
https://example.com/maps?key=@@
curl -u admin:%% localhost
mysql -u root -p%% shop
sshpass -p '%%' ssh box
redis-cli -h cache -a %% ping
docker login -u me -p %%
deploy --api-key %%
deploy --password "correct horse %%"
aws configure set aws_secret_access_key @@
CREATE USER shop IDENTIFIED BY '%%';
ALTER ROLE shop WITH PASSWORD '%%';
{"auth": "@@"}
signing_key: @@
PGPASSWORD=%% psql
DB_PASS=%%
export STRIPE_KEY=%%
SECRET_KEY_BASE=@@
//registry.example.com/:_authToken=@@
AccountName=shop;AccountKey=@@;
Server=db;Pwd=%%;
password: %%
password = "a&b(c) %%"
password => '%%'
apiKey := "%%"
os.environ["API_KEY"] = "%%"
curl -d "{\"password\": \"%%\"}" localhost
X-Api-Key: @@
my password is %%
密码是%%
""".strip().splitlines()
TEXTS = [shape.replace("@@", BODY, 1).replace("%%", SHORT) for shape in SHAPES]

ORDINARY = r"""
Fix the password reset page, and keep the token in a cookie.
The token is expired, and the secret is missing.
Authorization: required for every route
cookie: undefined
/home/me/sk-1234-fix-the-login-page/src/token.py
/home/me/SK-1234-Fix-The-Login-Page-And-The-Rest/app.py
pip install scikit-learn task-runner-2024-edition-x
tests/test_token.py::test_password_2 PASSED
auth::token::test_expiry_1
pytest -k login -p no:cacheprovider
docker run --name mysql -p 3306:3306 mysql
docker run -u 1000:1000 tools curl localhost
id = Column(Integer, primary_key=True)
sorted(rows, sort_key=lambda row: row.id)
connect(password=password, token=self.token, api_key=None)
token = b64encode(pair)
token=os.environ["TOKEN"]
if token == "word": pass
password: str
max_tokens=4096
API_KEY=$API_KEY make deploy
deploy --token "$TOKEN" --password-stdin
getpass("Password: ")
ssh://git@example.com:22/shop.git
http://localhost:8080/@me
commit 3f786850e387550fdab836ed7e6dc881de23001b
npm_config_registry_and_other_long_names hf_hub_download
""".strip().splitlines()


def holds_secret(text):
    return SHORT in text or BODY[:12].lower() in text.lower()


@pytest.mark.parametrize("text", TEXTS, ids=SHAPES)
def test_a_secret_is_masked_once_and_for_all(text):
    masked = redact(text)
    assert MASK in masked and not holds_secret(masked)
    assert may_hold_secret(json.dumps(text, ensure_ascii=False))
    assert json.loads(redact(json.dumps([masked], ensure_ascii=False))) == [masked]
    assert not any(holds_secret(clip(text, most)) for most in range(1, len(text)))


def test_every_row_has_a_case():
    assert [words for words, pattern in SECRETS if not any(map(pattern.search, TEXTS))] == []


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_and_code_survive(text):
    assert redact(text) == text


@given(st.lists(st.sampled_from([word for text in TEXTS + ORDINARY for word in text.split()] + list("\"'\\\n="))))
def test_redacted_text_stays_well_formed_inside_json(words):
    """Host adapters keep JSON in a session's notes, and the journal redacts it once more."""
    values = [redact(" ".join(words)), redact("".join(words))]
    assert len(json.loads(redact(json.dumps(values, ensure_ascii=False)))) == 2


async def test_no_secret_reaches_the_journal_the_snapshot_the_log_or_a_judge(tmp_path):
    player = Player(tmp_path, "events", {"judge": {"provider": "client"}, "evidenceChars": 100_000})
    everything = "\n".join(TEXTS)
    plan = {"objective": everything, "criteria": [{"id": text[:2], "text": text, "required": False} for text in TEXTS]}
    goal = {"id": "g", "revision": 1, "phase": "paused", "objective": everything, "criteria": TEXTS}
    steps = [
        {"user": everything},
        {"todo": [[text, "completed"] for text in TEXTS]},
        *({"run": "pytest", "out": f"FAILED a.py::test - {text}\nError: {text}"} for text in TEXTS),
        *({"run": f"python check.py {text}", "out": text} for text in TEXTS if "=>" not in text),
        {"amend": everything},
        {"stop": everything, "answers": ["complete"], "shown": [MASK], "hidden": [SHORT, BODY[:12]]},
        {"send": "plan/approved", "params": {"plan": plan}},
        {"send": "goal/updated", "params": {"goal": goal}},
    ]
    await player.play(steps)
    player.supervisor.slots["main"].journal.save_snapshot()
    player.close()
    _LogFile().handle(logging.makeLogRecord({"msg": everything}))
    files = {path.suffix: path.read_text() for path in state_dir().rglob("*.*")}
    assert files.keys() == {".jsonl", ".snapshot", ".log"}
    for text in files.values():
        assert MASK in text
        assert [part for part in text.split('","') if holds_secret(part)] == []
