"""Command lines as checks, and which check takes in which."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jev_server.model.checks import Check
from jev_server.model.commands import Command
from jev_server.model.text import digest
from jev_server.programs.runners import classify, covers
from jev_server.programs.runners.commands import INTERPRETERS
from jev_server.programs.runners.table import RUNNERS
from jev_server.programs.runners.tasks import TASK_RUNNERS
from jev_server.shell.reader import read_line


def check(line):
    return classify(read_line(line, "/w", "/home/u")[-1])


KINDS = {
    "test": """
        pytest; python3.12 -X dev -m pytest; coverage run --source src -m pytest; python -m unittest discover -s tests
        python manage.py test; ./tests/runtests.py forms; bin/test sympy/core; python bin/test; tox; tox -e py312,lint
        nox -s tests; npx jest; yarn vitest run; node --test; node node_modules/mocha/bin/mocha.js; bun test; deno test
        npm t; pnpm -r test; yarn workspace api test; npm run test:e2e; bun run test; make -j 4 test; make check
        just test; mise run test:ci; task test; rake spec; go test ./...; cargo +nightly test; cargo nextest run
        mvn -q verify; mvn clean install; ./gradlew :app:test; gradle build; dotnet test; bundle exec rspec
        bin/rails test; php vendor/bin/phpunit; composer test; php artisan test; ctest; swift test; mix test
        make lint test; make install test; bazel test //...; make test-install
    """,
    "build": """
        make; make -C src all; npm run build; go build ./...; go test -c; cargo check; cargo test --no-run; gcc a.c
        python -m py_compile a.py; node --check a.js; bash -n a.sh; php -l a.php; ruby -c a.rb; python -m build
        mvn package -DskipTests; mvn compile; gradle build -x test; cmake --build out; dotnet build; javac A.java
    """,
    "lint": """
        ruff check .; ruff format --check; black --check .; npx eslint src; npm run lint:fix; npm run format:check
        go vet ./...; golangci-lint run; gofmt -l .; cargo clippy; cargo fmt --check; tox -e lint; make lint; rubocop
    """,
    "types": "mypy src; python -m mypy; npx tsc --noEmit; npm run typecheck; pnpm type-check; phpstan analyse",
    "script": """
        python repro.py; python repro.py --help; python -c 'import app'; python -m app.cli; node -e 'require(1)'
        ./run.sh; bash run.sh; ./a.out; go run .; cargo run; npm start; make demo; bun app.ts; deno run -A app.ts
        curl -s localhost:8000/health; wget -qO- http://127.0.0.1/; nc -z localhost 80; mytool --input x
    """,
    None: """
        echo pytest; cat old.log; test -f a; /usr/bin/test -f a; git push; rm -rf build; pip install pytest
        python -m pip list; python -m venv .venv; python --version; node -v; gcc --version; mytool --version
        pytest --collect-only; pytest --co -q; pytest --help; go test -list .; cargo test -- --list; ctest -N
        npx jest --listTests; npm test -- --listTests; make -n test; just --list; tox -l; npx vitest list
        black .; ruff format; npx prettier --write .; gofmt -w .; cargo fmt; make fmt; npm run format; make clean
        cargo --help test; cargo -q --version; go -C api mod tidy
        npm ci; npm install jest; yarn; yarn add jest; npm run; go mod tidy; cmake -B out; mvn dependency:tree
        curl https://example.com; curl http://localhost.example.com/; curl http://localhost@example.com/
    """,
}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (line.strip(), kind)
        for kind, text in KINDS.items()
        for row in text.strip().split("\n")
        for line in row.split(";")
    ],
)
def test_kind(line, kind):
    found = check(line)
    assert (found and found.kind) == kind


@pytest.mark.parametrize(
    "spellings",
    [
        ("pytest", "pytest -q", "python -m pytest .", "uv run pytest tests/", "pytest -xvn 4 --tb short --cov src"),
        ("pytest a.py b.py", "pytest ./b.py /w/a.py -p no:cacheprovider"),
        ("pytest -k parse", "pytest -kparse", "pytest -vk parse", "pytest --cov -k parse"),
        ("python -m unittest", "python -m unittest discover -s tests -v", "python -m unittest discover tests"),
        ("python tests/runtests.py forms", "cd tests && ./runtests.py --parallel 1 --settings test_sqlite forms"),
        ("npm test", "npm run test", "npm t --silent", "npm test -- --watchAll=false"),
        ("npm --prefix web test", "cd web && npm test"),
        ("make -C api test", "cd api && make -j4 test V=1"),
        ("make -sC api test", "cd api && make test"),
        ("cd api && go test ./...", "go -C api test ./...", "go -C=api test ./...", "go test -C api ./..."),
        ("cd api && go run . -C x", "go -C api run . -C x", "go run -C api . -C x"),
        ("cd api && cargo test", "cargo +nightly -Z unstable-options -C api test", "env -C api cargo -q --locked test"),
        ("cd api && just test", "just -f api/justfile test", "just --justfile justfile --working-directory api test"),
        ("cd web && bun test", "bun --cwd web test", "bun test --cwd=web"),
        ("cd web && jest", "yarn --cwd web jest", "pnpm -C web jest", "yarn --cwd web exec jest", "jest --rootDir web"),
        ("cd api && pytest", "uv --directory api run pytest", "poetry -C api run pytest", "poetry run -C api pytest"),
        ("cd api && tox -e py", "tox -c api/tox.ini -e py", "tox -e py -c api"),
        ("cd api && composer test", "composer -d api test", "composer test --working-dir=api"),
        ("cd app && swift test --filter A", "swift test --filter A --package-path app"),
        ("go test ./...", "go test -race -count 1 -timeout=5m ./..."),
        ("cargo test", "cargo t --workspace -- --nocapture --test-threads 1"),
        ("mvn test", "./mvnw -q clean verify"),
        ("python run.py", "python3 -u ./run.py"),
    ],
)
def test_spellings_of_one_check_are_equal(spellings):
    assert {check(line) for line in spellings} == {check(spellings[0])} != {None}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest tests/test_a.py::test_b", Check("test", "pytest", "/w", ("/w/tests/test_a.py::test_b",))),
        ("pytest -k 'not slow' --deselect a.py::b", Check("test", "pytest", "/w", excludes=("a.py::b", "not slow"))),
        ("pytest -k 'a and not b' --lf", Check("test", "pytest", "/w", filters=("--lf", "a and not b"))),
        ("go test -tags e2e -skip A ./...", Check("test", "go test", "/w", excludes=("A",), variant=("-tags=e2e",))),
        ("cargo test -p core parse", Check("test", "cargo test", "/w", ("core",), ("parse",))),
        ("npm test -- -t login a.test.js", Check("test", "npm test", "/w", ("/w/a.test.js",), ("login",))),
        ("mvn test -Dtest=CartTest", Check("test", "mvn test", "/w", filters=("CartTest",))),
        ("python tools/try.py 3", Check("script", "python", "/w", ("/w/tools/try.py",), variant=(digest("3"),))),
    ],
)
def test_parts(line, expected):
    assert check(line) == expected


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("pytest", "pytest tests/test_a.py -k b"),
        ("pytest", "pytest --deselect a.py::b"),
        ("pytest tests/unit", "cd tests/unit && pytest test_a.py"),
        ("pytest a.py", "pytest a.py::Case::test_b"),
        ("pytest a.py::test_b", "pytest 'a.py::test_b[1]'"),
        ("pytest tests/test_a.py", "python -m unittest tests.test_a.Case"),
        ("pytest -k 'parse or dump'", "pytest -k test_parse_dates"),
        ("python tests/runtests.py forms admin", "python tests/runtests.py forms.tests.Case"),
        ("go test ./...", "go test"),
        ("go test ./pkg/...", "go test ./pkg"),
        ("go test ./pkg", "go test ./pkg -run TestA"),
        ("cargo test", "cargo test -p core --lib"),
        ("rspec spec/a_spec.rb", "rspec spec/a_spec.rb:12"),
        ("./gradlew test", "./gradlew :app:test --tests CartTest"),
        ("make test", "pytest a.py"),
        ("npx jest", "npm test -- a.test.js"),
    ],
)
def test_the_wider_covers_the_narrower_only(wide, narrow):
    assert covers(check(wide), check(narrow))
    assert not covers(check(narrow), check(wide))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("make test", "pytest", True),
        ("npm test", "yarn test", True),
        ("tox -e py312", "pytest", True),
        ("python run.py", "./run.py", True),
        ("pytest tests/a", "pytest tests/ab", False),
        ("pytest", "npx jest", False),
        ("pytest", "npm test", False),
        ("cargo test", "mvn test", False),
        ("make test", "make lint", False),
        ("npm test", "npm run test:integration", False),
        ("go test ./...", "go test -tags e2e ./...", False),
        ("go test ./pkg", "go test ./pkg/inner", False),
        ("cd a && pytest", "cd b && pytest", False),
        ("python -c 'a'", "python -c 'b'", False),
        ("python run.py 1", "python run.py 2", False),
    ],
)
def test_covering_both_ways_or_neither(one, other, expected):
    assert covers(check(one), check(other)) == covers(check(other), check(one)) == expected


WORDS = st.sampled_from(["-m", "-c", "-k", "-e", "--", "-", "", "run", "test", "pytest", "workspace", "a.py", "=", "."])


@given(st.sampled_from(sorted({*RUNNERS, *TASK_RUNNERS, *INTERPRETERS})), st.lists(WORDS | st.text(max_size=8)))
def test_any_command_is_read_and_covers_itself(start, words):
    argv = (*start.split(), *words)
    found = classify(Command(argv[0], argv, " ".join(argv), "/w"))
    assert found is None or covers(found, found)
