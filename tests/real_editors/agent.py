"""A scripted agent in a real repository, with a server process of its own: the owner that an editor has to follow."""

import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

from jev_server.cli.connection import SERVER, Connection

CART = '''"""Prices in cents."""

FREE_SHIPPING_FROM = 5000


def subtotal(items):
    return sum(price * count for price, count in items)


def shipping(amount):
    return 0 if amount >= FREE_SHIPPING_FROM else 490


def total(items, discount=0):
    amount = subtotal(items)
    return amount + shipping(amount)
'''
TESTS = """import unittest

from cart import total


class Cart(unittest.TestCase):
    def test_shipping(self):
        self.assertEqual(total([(1000, 2)]), 2490)

    def test_free_shipping(self):
        self.assertEqual(total([(2500, 2)]), 5000)
"""
TEST_COMMAND = "python -m unittest"
# Old text and new text. After both, the second one's line is the 16th.
DISCOUNT = ("    amount = subtotal(items)\n", "    amount = subtotal(items)\n    amount -= amount * discount // 100\n")
CAP = ("    amount -= amount * discount // 100\n", "    amount -= amount * min(discount, 50) // 100\n")


def environment(home):
    """Nothing of the user's: no settings, no state and no keys."""
    path = os.pathsep.join((os.path.dirname(sys.executable), os.environ["PATH"]))
    places = {"HOME": str(home), "JEV_STATE_DIR": str(home / "state")}
    return {"PATH": path, "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", **places}


def make_project(home, name="shop"):
    folder = home / name
    folder.mkdir()
    (folder / "cart.py").write_text(CART)
    (folder / "test_cart.py").write_text(TESTS)
    commit = "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start"
    subprocess.run(commit, shell=True, cwd=folder, env=environment(home), check=True, capture_output=True)
    return folder


@contextmanager
def owner(home):
    with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(home)) as server:
        connection = Connection(server.stdout, server.stdin)
        connection.initialize()
        yield connection


class Agent:
    def __init__(self, connection, folder, session_id="7f3a91", prompt="Add a percentage discount to the cart."):
        self.connection, self.folder, self.session_id = connection, folder, session_id
        self.calls = count()
        self.send("turn/started", cwd=str(folder), prompt=prompt)

    def send(self, method, **params):
        return self.connection.request(method, {"sessionId": self.session_id, **params})

    def edit(self, old, new, name="cart.py"):
        path = self.folder / name
        with self._call(kind="edit", path=name, oldText=old, newText=new):
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new))

    def write(self, name, text):
        with self._call(kind="edit", path=name, newText=text):
            (self.folder / name).write_bytes(text.encode())

    def run(self, command=TEST_COMMAND):
        with self._call(kind="shell", command=command) as result:
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            done = subprocess.run(command, shell=True, cwd=self.folder, env=environment(self.folder.parent), **streams)
            result.update(status="error" if done.returncode else "ok", exitCode=done.returncode, output=done.stdout)

    @contextmanager
    def _call(self, **tool):
        call, result = {"callId": str(next(self.calls)), "tool": tool}, {"status": "ok"}
        self.send("tool/preExecute", **call)
        yield result
        self.send("tool/postExecute", **call, **result)
