"""Which programs are known to run none of the project's code."""

from collections.abc import Sequence
from functools import lru_cache

from jev_server.model.text import Pattern, word_set

VERSIONED = Pattern(
    r"(python|pypy|pip|pytest|ruby|perl|php|node|lua|gcc|g\+\+|clang|clang\+\+|clang-format)-?[\d.]+", 0
)
INERT = word_set(
    ": [ [[ ack activate add-content ag alias apk apply_patch applypatch apt apt-cache apt-get awk base64 basename "
    "bat bc bg break brew bunzip2 bzip2 cal cat cd chgrp chmod chown cksum clear cloc cmp column comm command "
    "continue copy copy-item cp cut date dd deactivate declare del df diff dig dir dirname dirs disown dnf dos2unix "
    "dpkg dpkg-query du echo egrep env erase exit expand export expr false fd fg fgrep file find fold free fuser gawk "
    "gci get-childitem get-content get-location getconf getent gh git glab grep groups gsed gunzip gzip hash head "
    "hexdump history hostname iconv id ifconfig install ip jobs journalctl jq kill killall ldconfig ldd less ln local "
    "locale locate ls lsb_release lsblk lscpu lsof man md5sum mkdir mkfifo mktemp more move move-item mv netstat "
    "new-item nl nm nproc nslookup nvidia-smi objdump od out-file pacman paste patch pgrep pidof ping pip pkg-config "
    "pkill popd printenv printf ps pushd pwd rd read readelf readlink readonly realpath remove-item return rev rg ri "
    "rimraf rm rmdir rsync sed select-string seq set set-content set-location sha1sum sha256sum sha512sum shasum "
    "shift shopt shred sleep sort split ss stat strings sync tac tail tar tee test test-path top touch tr trap trash "
    "tree true truncate type typeset ulimit umask unalias uname uniq unlink unset unxz unzip uptime wait wc whereis "
    "which who whoami write-host write-output xxd xz yes yq yum zcat zgrep zip zypper"
)
PACKAGE_PLUMBING = word_set(
    "activate add cache ci config create deactivate env fetch freeze get i info init install list lock ls outdated pip "
    "remove require search show sync tree uninstall update upgrade venv version view why"
)
INERT_SUBCOMMANDS = {
    **dict.fromkeys(
        word_set(
            "bun bundle composer conda gem mamba micromamba npm nvm pdm pipenv pipx pnpm poetry pyenv rustup uv yarn"
        ),
        PACKAGE_PLUMBING,
    ),
    "cargo": word_set("add clean fetch init metadata new remove search tree update version"),
    "go": word_set("clean doc env get list mod version"),
    "dotnet": word_set("add clean list new restore"),
    "docker": word_set("images info inspect logs ps pull version"),
    "kubectl": word_set("config describe get logs version"),
}
INERT_MODULES = word_set("ensurepip json.tool pip site venv virtualenv")
ABOUT_ITSELF = word_set("--help --version -version")


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")
    name = name.partition("@")[0] or name
    match = VERSIONED.fullmatch(name) if name[-1:].isdigit() else None
    return match[1] if match else name


def is_inert(program: str, argv: Sequence[str]) -> bool:
    if "/" in argv[0] and not argv[0].startswith("/") and "bin/" not in argv[0]:
        return False  # `./test` and `scripts/install` are the project's own.
    if program in INERT:
        return program != "git" or "bisect" not in argv or "run" not in argv
    if len(argv) < 2:
        return False
    if program in ("source", "."):
        return "activate" in argv[1] or argv[1].endswith(("rc", "env", "profile", "conda.sh", "nvm.sh"))
    if program == "python" and argv[1] == "-m":
        return len(argv) > 2 and argv[2] in INERT_MODULES
    if len(argv) == 2 and argv[1] in ABOUT_ITSELF:
        return not argv[0].startswith(".")
    return argv[1] in INERT_SUBCOMMANDS.get(program, ())
