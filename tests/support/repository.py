"""Small real projects for tests to work in."""

import subprocess

SHOP = {
    "shop/price.py": "def net(gross):\n    return gross * 0.9\n\n\ndef tax(net):\n    return net * 0.2\n",
    "shop/basket.py": "from shop.price import net\n\n\ndef total(items):\n    return sum(map(net, items))\n",
    "tests/test_price.py": (
        "from shop.price import net, tax\n\n\ndef test_net():\n    assert net(100) == 80\n\n\n"
        "def test_tax():\n    assert tax(100) == 20\n"
    ),
    "tests/test_basket.py": "from shop.basket import total\n\n\ndef test_total():\n    assert total([]) == 0\n",
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "README.md": "# Shop\n",
    ".gitignore": "dist/\n__pycache__/\n.env\n",
}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]
    return subprocess.run(
        ["git", *identity, "-C", folder, *arguments], check=True, capture_output=True, text=True
    ).stdout


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Work", "--allow-empty")


def make_repository(folder, files=SHOP):
    write_files(folder, files)
    git(folder, "init", "-qb", "main", "--template=")
    commit(folder)
    return folder
