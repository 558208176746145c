"""Which changes to a file are only comments and formatting."""

import pytest

from jev_server.programs.languages import code_digest, is_cosmetic

COSMETIC = [
    ("a.py", "x = f(1)\n", "# Why.\nx = f( 1 )  # One.\n\n"),
    ("a.ts", "f(a, 'b');\n", '/** Why. */\nf(\n  a,\n  "b",\n);\n'),
    ("a.go", "x:=1\n", "\tx := 1 // One.\n"),
    ("a.rs", "fn f() { g(); }\n", "/// Why.\nfn f() {\n    g();\n}\n"),
    ("a.c", "int x=1;\n", "int x = 1; /* One. */\n"),
    ("a.rb", "if a\nb\nend\n", "# Why.\nif a\n  b\nend\n"),
    ("a.sh", "ls  -l\n", "# Why.\n  ls -l\n"),
    ("a.yml", "a: 1\n", "# Why.\na: 1\n\n"),
    ("a.toml", "a=1\n", "a = 1 # One.\n"),
    ("Cargo.toml", 'version = "1.0.0"\n', 'version = "1.1.0"\n'),
]
REAL = [
    ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"),
    ("a.py", "x = (1,)\n", "x = (1)\n"),
    ("a.py", 'def f():\n    """>>> f()\n    1"""\n', 'def f():\n    """>>> f()\n    2"""\n'),
    ("a.js", "f('a b');\n", "f('a  b');\n"),
    ("a.js", "f(`a 'b'`);\n", 'f(`a "b"`);\n'),
    ("a.js", "f('http://a');\n", "f('http://b');\n"),
    ("a.js", "return a;\n", "return\na;\n"),
    ("a.ts", "f();\n", "// @ts-ignore\nf();\n"),
    ("a.c", "#define A 1\n", "#define A 2\n"),
    ("a.sh", "a=1\n", "a =1\n"),
    ("a.sh", "#!/bin/sh\nls\n", "#!/bin/bash\nls\n"),
    ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
    ("Makefile", "a:\n\tls\n", "a:\n    ls\n"),
    ("a.css", "a .b {}\n", "a.b {}\n"),
    ("a.unknown", "a\n", "# a\na\n"),
]


@pytest.mark.parametrize(("path", "old", "new"), COSMETIC + REAL)
def test_a_whole_file_and_an_edit_agree(path, old, new):
    expected = (path, old, new) in COSMETIC
    assert (code_digest(path, old) == code_digest(path, new)) == expected
    assert is_cosmetic(path, old, new) == expected
