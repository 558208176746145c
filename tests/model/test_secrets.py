"""What is masked, what is left alone, and that nothing masked reaches a file or a judge."""

import json
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jev_server.model.secrets import MASK, clip, masked, may_hold_secret, redact
from jev_server.model.secrets.replies import asks_for_secret, in_reply
from jev_server.model.secrets.shapes import SHAPES as ROWS
from jev_server.store.log import _LogFile
from jev_server.store.places import state_dir
from jev_server.store.records import to_line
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
my token's @@
'shop:%%@tcp(db:3306)/shop'
**Password:** %%
**API key** (staging): `@@`
| Password | %% |
The password for the staging database is %%, so try again
API_KEY_OPENAI=%%
export DB_PASSWORD_PROD='correct horse %%'
setenv("DB_PASS", "%%")
machine example.com login me password %%
パスワードは%%です
use @@ for it
curl -fsSu "admin:correct horse %%" localhost
curl -uadmin:%% localhost
echo %% | docker login -u me --password-stdin
printf '%s' '%%' | sudo -S true
docker login --password-stdin <<< %%
gh secret set DEPLOY --body %%
kubectl create secret generic db --from-literal=url=%%
htpasswd -bc users me %%
openssl pkcs12 -passout pass:%%
key-0f9e8d7c6b5a49382716f5e4d3c2b1a0
密码是%%
./login.sh admin %%
python seed.py me@example.com '%%' && ls
shopctl login maria %%
./scripts/unlock.sh %%
shopctl -u maria -h db -p %% sync
shopctl -p %% --user maria
shopctl --user maria:%% sync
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
git push origin claude/fix-login-011CUx7Lm2Vb9Rt4Zk8Wn3Hs
fix the token in commit 3f786850e387550fdab836ed7e6dc881de23001b
/var/folders/x7/9z11szmj1r72z157_4rcb7jr0000gn/T/tmpQx7Lm2Vb9Rt4Zk8Wn3Hs
dist/assets/index-Qx7Lm2Vb9Rt4Zk8Wn3Hs.js
curl -s localhost:3100/api/agents/5749340c-b69e-41fc-bf0e-77968a62f0bc?a=1&status=todo
toolu_01Qx7Lm2Vb9Rt4Zk8Wn3Hs6J
TestOAuth2ClientRefreshesV2TokenAfter401 ShouldReturn404WhenIdIsUnknown
privateKey: Uint8Array
--- PASS: TestLogin
deploy --token-file token.txt --password-env DB_PASS
echo "$TOKEN" | docker login --password-stdin
Use vault login and then try again
npm_config_registry_and_other_long_names hf_hub_download
The password is wrong, the new password is hashed, and my password is too short.
If the password is empty, fail. The password is case-sensitive. The password is in the vault.
Log in as admin with password authentication, and change the password to something stronger.
The passphrase is not stored anywhere.
Use bcrypt as the password hash.
journalctl -u nginx -p warning
psql -U shop -p 5432 orders
docker run -u node -p 8080:80 --user node:staff app
chown root notes2.txt && python login.py staging verbose
git add login.py admin utils2
""".strip().splitlines()

# `%%` stands for a password of ordinary words.
PLAIN = """
The password is %%.
the db password is %% and the host is local
The password for the staging box is %%, so try again
my password's %%
%% is the password
username maria password %%
For the db, use the password %%
sudo password: %%, go ahead
I changed the admin password to %%.
Use %% as the password.
Log in as maria with password %% and look at the cart
user maria, password %%
Here is the password: %%, and hurry
The credentials are admin / %%
The passphrase is correct %% battery staple.
./login.sh admin %%
shopctl -u maria -p %% sync
""".strip().splitlines()


def holds_secret(text):
    return SHORT in text or BODY[:12].lower() in text.lower()


@pytest.mark.parametrize("text", TEXTS, ids=SHAPES)
def test_a_secret_is_masked_once_and_for_all(text):
    clean = redact(text)
    assert MASK in clean and not holds_secret(clean)
    assert may_hold_secret(json.dumps(text, ensure_ascii=False))
    assert json.loads(redact(json.dumps([clean], ensure_ascii=False))) == [clean]
    assert not any(holds_secret(clip(text, most)) for most in range(1, len(text)))


@pytest.mark.parametrize("shape", PLAIN)
def test_an_ordinary_word_is_masked_where_only_a_password_can_stand(shape):
    text = shape.replace("%%", "swordfish")
    assert MASK in redact(text) and "swordfish" not in redact(text)
    assert may_hold_secret(json.dumps(text))


TABLES = {
    "Markdown": "Use:\n\n| id | user | **Password** |\n|---|---|---|\n| 1 | ann | `%%` |\n| 2 | bob | %% |",
    "Markdown with no outer bars": "user | db password\n--- | ---\nann | %%\nbob | %%",
    "CSV": 'email,note,password\r\nann,"a, b",%%\r\nbob,,"%%"\r\n',
    "tabs": "host\tpwd\nann\t%%\nbob\t%%",
    "lined up": "USER   PASSWORD    ROLE\nann    %%   site admin\nbob    %%   guest\n\nThanks.",
    "two words a line": "user password\nann %%\nbob %%",
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_column_of_passwords_is_masked_and_no_other(table):
    assert redact(table.replace("%%", "swordfish")) == table.replace("%%", MASK)


@pytest.mark.parametrize(
    "table",
    [
        "| Method | Password |\n|---|---|\n| basic | required |\n| oauth | none |",
        "| Token | Meaning |\n|---|---|\n| text-gray-500 | a hint |",
        "connect(\n    user, password,\n    host, timeout,\n)",
    ],
    ids=["words about a password", "another kind of token", "a list of arguments"],
)
def test_a_table_that_holds_no_secret_survives(table):
    assert redact(table) == table


def test_every_row_has_a_case():
    assert [words for words, pattern in ROWS if not any(map(pattern.search, TEXTS))] == []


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
        *({"run": f"python check.py {text}", "out": text} for text in TEXTS if not {">", "|"} & set(text)),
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


REPLIES = {
    "one word": ("What is the database password?", "swordfish", MASK),
    "a phrase": ("Please enter the passphrase for the key", "correct horse battery", MASK),
    "after a lead": ("The deploy needs a token. Could you paste it?", "sure, it's swordfish", f"sure, it's {MASK}"),
    "in a sentence": ("Which API key should I use?", "take ab12cd34 and go on", f"take {MASK} and go on"),
    "a code": ("What's the 2FA code?", "481516", MASK),
    "in Chinese": ("请提供数据库密码。", "swordfish", MASK),
    "a refusal": ("What is the database password?", "skip that", "skip that"),
    "a question about a secret": ("Should I rotate the token?", "rotate", "rotate"),
    "a question about its lifetime": ("What is the token lifetime?", "30 minutes", "30 minutes"),
    "a report that names one": ("The login needs a password.", "continue with logout", "continue with logout"),
}


@pytest.mark.parametrize(("question", "reply", "kept"), REPLIES.values(), ids=REPLIES)
def test_a_reply_is_masked_only_when_the_secret_itself_was_asked_for(question, reply, kept):
    assert masked(reply, in_reply(reply) if asks_for_secret(question) else ()) == kept


async def test_a_secret_that_was_asked_for_stays_off_the_disk_wherever_it_is_used(tmp_path):
    player = Player(tmp_path, "events")
    steps = [
        {"user": "Seed the database."},
        {"stop": "I cannot connect. What is the password for the database?"},
        {"restart": True},
        {"user": "swordfish"},
        {"run": "python seed.py admin swordfish", "out": "Seeded."},
        {"try": "twine upload -u me -p bowsprit dist/a.whl", "expect": "ask"},
        {"amend": "marlinspike", "params": {"question": "What is the passphrase of the key?"}},
        {"stop": "I seeded it with swordfish and marlinspike."},
    ]
    await player.play(steps)
    player.supervisor.slots["main"].journal.save_snapshot()
    stored = "".join(path.read_text() for path in state_dir().rglob("*.*"))
    assert "seed.py admin" in stored and not any(word in stored for word in ("swordfish", "marlinspike", "bowsprit"))


async def test_a_long_paste_is_not_stored(tmp_path):
    await Player(tmp_path, "events").play([{"user": "Fix this crash.\n```\n" + "a pasted line\n" * 500 + "```"}])
    stored = "".join(path.read_text() for path in state_dir().rglob("*.jsonl"))
    assert "Fix this crash." in stored and "pasted line" not in stored


def test_ids_and_paths_survive_in_a_record():
    record = {"sessionId": BODY, "cwd": "/work/My Token Summer2024", "key": BODY, "text": BODY}
    assert json.loads(to_line(record)) == record | {"text": MASK}
