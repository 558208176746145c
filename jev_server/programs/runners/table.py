"""Known test runners, builds, linters and type checkers, by the words that start them."""

from attrs import evolve

from jev_server.model.text import word_set
from jev_server.programs.runners.arguments import Runner

PYTEST = Runner(
    "pytest",
    plain="-p= -n= -r= -W= -o= --tb= --maxfail= --timeout= --durations= --color= --capture= --rootdir= --basetemp= "
    "--cov= --cov-report= --cov-config= --cov-fail-under= --junitxml= --junit-xml= --log-level= --log-cli-level= "
    "--numprocesses= --dist= --import-mode= --override-ini= --reruns= --count= --asyncio-mode= --show-capture= --ds=",
    filters="-k= -m= --lf --last-failed --sw --stepwise --testmon",
    excludes="--deselect= --ignore= --ignore-glob=",
    variant="-c= --config-file=",
    idle="--collect-only --collectonly --co --fixtures --markers --setup-plan --setup-only -V",
)
UNITTEST = Runner(
    "unittest",
    words="modules",
    plain="-t= --top-level-directory= --durations=",
    filters="-k= -p= --pattern=",
)
DJANGO = Runner(
    "django test",
    words="modules",
    plain="-v= --verbosity= --settings= --pythonpath= --testrunner=",
    filters="-k= --tag= -p= --pattern= --start-at= --start-after=",
    excludes="--exclude-tag=",
)
JEST = Runner(
    "jest",
    plain="-w= --maxWorkers= --testTimeout= --reporters= --outputFile= --env= --coverageReporters= "
    "--collectCoverageFrom= --coverageDirectory=",
    filters="-t= --testNamePattern= --testPathPattern= --testPathPatterns= -o --onlyChanged --onlyFailures "
    "--changedSince= --shard= --selectProjects=",
    excludes="--testPathIgnorePatterns=",
    variant="-c= --config=",
    folder="--rootDir=",
    idle="--listTests --showConfig --init --clearCache",
)
VITEST = Runner(
    "vitest",
    plain="--reporter= --outputFile= --environment= --pool= --testTimeout= --maxWorkers= --bail=",
    filters="-t= --testNamePattern= --changed --project= --shard=",
    excludes="--exclude=",
    variant="-c= --config=",
    folder="-r= --root=",
    idle="list init",
)
MOCHA = Runner(
    "mocha",
    plain="-r= --require= -R= --reporter= -t= --timeout= -u= --ui= --extension= --file= --loader= --import=",
    filters="-g= --grep= -f= --fgrep=",
    excludes="--ignore= --exclude= -i --invert",
    variant="--config=",
)
NODE_TEST = Runner(
    "node --test",
    plain="-r= --require= --import= --loader= --test-reporter= --test-reporter-destination= --test-concurrency=",
    filters="--test-name-pattern= --test-only --test-shard=",
    excludes="--test-skip-pattern=",
)
GO = Runner(
    "go test",
    words="packages",
    plain="-count= -timeout= -p= -parallel= -cpu= -coverprofile= -covermode= -coverpkg= -o= -ldflags= -gcflags= -mod= "
    "-bench= -benchtime= -fuzz= -fuzztime= -vet= -shuffle= -cpuprofile= -memprofile= -exec= --format= -f=",
    filters="-run= --run= -test.run=",
    excludes="-skip= -short",
    variant="-tags= --tags=",
    folder="-C=",
    idle="-list= -n",
    builds="-c",
)
CARGO = Runner(
    "cargo test",
    words="filters",
    plain="-j= --jobs= --color= --message-format= --target-dir= --profile= --test-threads= --format= -Z= -D= -W= -A=",
    targets="-p= --package= --manifest-path=",
    filters="--test= --bin= --example= --bench= --lib --bins --doc --ignored -E=",
    excludes="--skip= --exclude=",
    variant="--features= -F= --all-features --no-default-features --target=",
    idle="--list",
    builds="--no-run",
)
DOTNET = Runner(
    "dotnet test",
    plain="-c= --configuration= -v= --verbosity= -l= --logger= -o= --output= -r= --runtime= --collect= -p= "
    "--results-directory=",
    filters="--filter=",
    variant="-f= --framework= -s= --settings=",
    idle="-t --list-tests",
    prebuilt="--no-build",
)
RSPEC = Runner(
    "rspec",
    plain="-f= --format= -o= --out= -r= --require= -I= --seed= --order=",
    filters="-e= --example= -E= -t= --tag= -P= --pattern= --only-failures --next-failure",
    excludes="--exclude-pattern=",
    idle="--init",
)
PHPUNIT = Runner(
    "phpunit",
    plain="-d= --bootstrap= --log-junit= --coverage-html= --coverage-clover= -c= --configuration=",
    filters="--filter= --group= --testsuite=",
    excludes="--exclude-group= --exclude-filter= --exclude-testsuite=",
    idle="--list-tests --list-groups --list-suites",
)
COMPILER = Runner(
    "cc", "build", plain="-o= -I= -L= -l= -D= -x= -d= -cp= -classpath= --edition= -include= -isystem=", needs_files=True
)
LINTER = Runner(
    "lint",
    "lint",
    plain="-c= --config= -f= --format= --output-format= --ext= --max-warnings= --max-line-length= --line-length= "
    "--rcfile= --config-file= --python-version= --target-version= --timeout= -j= --level= --memory-limit=",
    filters="--select= --enable= --only= --rule= --new-from-rev=",
    excludes="--ignore= --extend-ignore= --exclude= --disable= --ignore-pattern=",
    idle="--init --print-config --show-settings --show-files --list-msgs",
)
TYPES = evolve(LINTER, kind="types", targets="-p= --package= -m= --module=")
FORMATTER = evolve(
    LINTER, plain="--config= --line-length=", needs="--check --check-only --diff -c -l -d --list-different --dry-run"
)
TSC = Runner(
    "tsc",
    "types",
    plain="--target= -t= --module= -m= --moduleResolution= --lib= --outDir= --jsx= --types=",
    variant="-p= --project=",
    idle="--init --showConfig --listFilesOnly --clean -v",
)
OTHER = Runner(
    "test",
    plain="--reporter= --timeout= --workers= -j= --jobs= --seed= --retries= --browser=",
    filters="--filter= -g= --grep= -t= --name= -n= --only= --failed --project= --spec= --tags= -k=",
    excludes="--skip= --exclude= --grep-invert=",
    variant="--config=",
    idle="--list --list-tests --collect-only",
    prebuilt="--skip-build --no-rebuild",
)
HOOKS = Runner("pre-commit", "lint", words="filters", plain="-c= --config= --hook-stage=")
BUILD = Runner("build", "build", words="ignored")


def _each(runner: Runner, names: str) -> dict[str, Runner]:
    """Programs that take their arguments alike."""
    return {name: evolve(runner, name=name) for name in names.split(", ")}


RUNNERS: dict[str, Runner] = {
    # Python
    **dict.fromkeys(("pytest", "py.test"), PYTEST),
    "unittest": UNITTEST,
    "unittest discover": evolve(UNITTEST, words="paths"),
    **dict.fromkeys(("runtests.py", "manage.py test", "django test", "django-admin test"), DJANGO),
    **_each(UNITTEST, "nose, nosetests, nose2, trial, twisted.trial, setup.py test, stestr run"),
    **_each(evolve(OTHER, plain="--timeout= --seed= -t= --types="), "bin/test, bin/doctest, doctest, behave"),
    **_each(COMPILER, "py_compile, compileall, cython"),
    **_each(BUILD, "setup.py build, setup.py build_ext, pyproject-build, uv build, poetry build, hatch build"),
    **_each(BUILD, "maturin build, maturin develop, sphinx-build, mkdocs build"),
    **_each(LINTER, "ruff check, flake8, pylint, pyflakes, pycodestyle, pydocstyle, bandit, lint-imports"),
    **_each(TYPES, "mypy, pyright, basedpyright, pytype, ty check, pyre check, pyrefly check"),
    **_each(FORMATTER, "black, isort, ruff format, yapf, autopep8"),
    "manage.py check": evolve(LINTER, name="django check"),
    **dict.fromkeys(("pre-commit run", "prek run"), HOOKS),
    **_each(evolve(HOOKS, words="ignored"), "lefthook run, hk check, lint-staged"),
    # JavaScript
    **dict.fromkeys(("jest", "react-scripts test"), JEST),
    **dict.fromkeys(("vitest", "vitest run"), VITEST),
    **dict.fromkeys(("mocha", "_mocha"), MOCHA),
    "node --test": NODE_TEST,
    **_each(OTHER, "ava, tap, tape, jasmine, uvu, karma start, playwright test, cypress run, bun test, deno test"),
    **_each(OTHER, "ng test, hardhat test"),
    **_each(TSC, "tsc, tsgo, vue-tsc, svelte-check, deno check, flow check"),
    **_each(LINTER, "eslint, oxlint, stylelint, standard, xo, biome check, biome lint, biome ci, deno lint"),
    **_each(LINTER, "next lint, ng lint"),
    **_each(FORMATTER, "prettier, deno fmt"),
    **_each(BUILD, "vite build, next build, nuxt build, astro build, ng build, bun build, react-scripts build"),
    **_each(BUILD, "webpack, rollup, esbuild, tsup"),
    # Go
    **dict.fromkeys(("go test", "gotestsum"), GO),
    "go build": evolve(GO, name="go build", kind="build"),
    **_each(evolve(GO, kind="lint"), "go vet, staticcheck"),
    "golangci-lint run": evolve(LINTER, name="golangci-lint", words="packages"),
    **_each(evolve(FORMATTER, needs="-l -d", idle="-w"), "gofmt, goimports, gofumpt, shfmt"),
    # Rust
    **dict.fromkeys(("cargo test", "cargo t", "cargo nextest run"), CARGO),
    **dict.fromkeys(
        ("cargo build", "cargo b", "cargo check", "cargo c"), evolve(CARGO, name="cargo build", kind="build")
    ),
    "cargo clippy": evolve(CARGO, name="cargo clippy", kind="lint"),
    **_each(FORMATTER, "cargo fmt, rustfmt"),
    # .NET
    "dotnet test": DOTNET,
    **_each(evolve(DOTNET, kind="build"), "dotnet build, msbuild"),
    "dotnet format": evolve(FORMATTER, name="dotnet format", needs="--verify-no-changes"),
    # Ruby and PHP
    "rspec": RSPEC,
    **_each(OTHER, "rails test, cucumber, behat, codecept run"),
    **_each(LINTER, "rubocop, standardrb, phpcs"),
    **dict.fromkeys(("phpunit", "simple-phpunit", "paratest", "pest", "artisan test"), PHPUNIT),
    **_each(TYPES, "srb tc, steep check, phpstan, phpstan analyse, phpstan analyze, psalm"),
    # C, C++ and other compilers
    "ctest": Runner(
        "ctest",
        words="ignored",
        plain="-j= --parallel= -C= --build-config= --timeout= --test-dir=",
        filters="-R= --tests-regex= -L= --label-regex= -I= --rerun-failed",
        excludes="-E= --exclude-regex= -LE= --label-exclude=",
        variant="--preset=",
        idle="-N --show-only",
        compiles=False,
    ),
    "meson test": evolve(OTHER, name="meson test", words="filters", plain="-C="),
    "cmake": evolve(BUILD, name="cmake", needs="--build"),
    **_each(BUILD, "meson compile, bazel build, swift build, zig build, mix compile, dune build, forge build"),
    **_each(BUILD, "cabal build, stack build, flutter build, xcodebuild, docker build"),
    **_each(COMPILER, "cc, c++, gcc, g++, clang, clang++, gfortran, nvcc, rustc, javac, kotlinc, scalac, swiftc, ghc"),
    **_each(COMPILER, "tcc, cobc, nasm, ocamlopt, erlc, elixirc, luac"),
    **_each(LINTER, "clang-tidy, cppcheck, swiftlint, ktlint, detekt, mix credo, dart analyze, flutter analyze"),
    **_each(FORMATTER, "clang-format, mix format, terraform fmt"),
    # The rest
    **_each(OTHER, "swift test, mix test, dart test, flutter test, zig test, zig build test, forge test, bats, prove"),
    **_each(OTHER, "busted, crystal spec, xcodebuild test"),
    **_each(evolve(OTHER, words="filters"), "bazel test, cabal test, stack test, dune test, dune runtest, lein test"),
    **_each(LINTER, "shellcheck, hadolint, yamllint, actionlint, markdownlint, luacheck, terraform validate"),
    **_each(LINTER, "markdownlint-cli, markdownlint-cli2"),
    "mix dialyzer": evolve(TYPES, name="mix dialyzer"),
}

# With `-l` these list the files at fault, and exit 0 all the same.
LISTERS = word_set("gofmt goimports gofumpt")
# These drive a browser from a shell.
BROWSERS = word_set("agent-browser playwright-cli playwright chromium chromium-browser google-chrome lighthouse")

# These install, format, look things up or talk to services. Their other uses are listed above or under tasks.
NO_CHECKS = word_set(
    """
    git gh glab hg svn pip pipx uv poetry pdm pipenv hatch conda mamba micromamba venv virtualenv ensurepip pyenv twine
    apt apt-get apt-cache dpkg yum dnf apk pacman brew gem bundle bundler rustup nvm corepack asdf cargo go dotnet mix
    prek lefthook
    ruff biome pre-commit autoflake pyupgrade php-cs-fixer pint stylua coverage json.tool pydoc site sysconfig meson
    docker docker-compose podman kubectl helm terraform tofu pulumi aws gcloud az vercel netlify fly flyctl heroku
    ssh scp sftp rsync ping dig nslookup systemctl service launchctl crontab kill pkill killall open xdg-open
    rm rmdir mv cp ln mkdir touch chmod chown tar zip unzip gzip gunzip patch sed awk tee dd install find
    useradd usermod chpasswd mount umount ssh-keygen cpio 7z aria2c
    vi vim nvim nano emacs code apply_patch source . eval jev-server
    """
)
