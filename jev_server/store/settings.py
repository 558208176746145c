"""The settings in force: the defaults, then the user's file, then the client's options."""

import os
from collections.abc import Mapping
from pathlib import Path

import attrs

from jev_server.model.codec import InvalidInput, camel_case
from jev_server.model.secrets import clip
from jev_server.model.settings import ProjectSettings, Receipts, Settings
from jev_server.model.toml import read_toml
from jev_server.model.wire import JudgeOptions, Options, Policy, Signals
from jev_server.store.entries import idle_entries
from jev_server.store.places import config_file

RANGES = {"max_supplement_rounds": (0, 100), "no_progress_rounds": (1, 100), "evidence_chars": (1, 1_000_000)}
TIMEOUT_RANGE = (1, 300_000)
SHARED = ("policy", *RANGES)
LENDING_HOSTS = ("pi",)
"""Their plugins answer `judge/assess` with the host's model, so for them the `host` judge is the `client` one."""
UNJUDGED_HOSTS = ("gemini", "opencode", "dsh", "copilot", "qwen", "cline", "acp")
"""They have no way to judge, and their sessions are not shown to another vendor's program."""


@attrs.frozen
class UserJudge(JudgeOptions):
    hosts: tuple[str, ...] | None = None
    """The hosts whose quota the `host` judge may spend. Absent: all."""


@attrs.frozen
class UserFile:
    policy: Policy | None = None
    max_supplement_rounds: int | None = None
    no_progress_rounds: int | None = None
    evidence_chars: int | None = None
    alone: bool = False
    receipts: Receipts = "all"
    allow: tuple[str, ...] = ()
    mute: tuple[str, ...] = ()
    judge: UserJudge | None = None
    projects: dict[str, ProjectSettings] = attrs.Factory(dict)


class LiveSettings:
    """One client's settings, read again whenever the user's file changes."""

    def __init__(
        self, options: Options | None = None, environment: Mapping[str, str] = os.environ, host: str | None = None
    ) -> None:
        self.options, self.path, self.host = options or Options(), config_file(environment), host
        self.stamp: object = "unread"
        self.settings = _combined(UserFile(), self.options, host)

    def current(self) -> Settings:
        """A mistake in the file is in `problem`, and raises nothing."""
        try:
            status = os.stat(self.path)
            stamp: object = (status.st_ino, status.st_size, status.st_ctime_ns)
        except OSError:
            stamp = None
        if stamp != self.stamp:
            self.stamp, self.settings = stamp, self._read()
        return self.settings

    def _read(self) -> Settings:
        try:
            user, mistake = read_user_file(self.path)
        except InvalidInput as error:
            # The edit may have been meant to take consent back.
            projects = tuple((path, attrs.evolve(each, allow=())) for path, each in self.settings.projects)
            problem = f"{error}. The file is ignored until it is mended."
            return attrs.evolve(self.settings, allow=(), projects=projects, problem=problem)
        fault = f"{mistake}. The rest of the file holds." if mistake else _idle_entry(user, self.path)
        return attrs.evolve(_combined(user, self.options, self.host), problem=fault)


def load_settings(
    options: Options | None = None, environment: Mapping[str, str] = os.environ, host: str | None = None
) -> Settings:
    """Raises for a mistake in the file or in the options. Only `LiveSettings` looks for entries that match nothing."""
    user, mistake = read_user_file(config_file(environment))
    if mistake:
        raise InvalidInput(mistake)
    return _combined(user, options or Options(), host)


def read_user_file(path: Path) -> tuple[UserFile, str | None]:
    try:
        return read_toml(path.read_bytes(), UserFile, str(path), _check_user_file)
    except (FileNotFoundError, NotADirectoryError):
        return UserFile(), None
    except OSError as error:
        raise InvalidInput(f"{clip(str(path), 200)}: {error.strerror}") from None


def _combined(user: UserFile, options: Options, host: str | None) -> Settings:
    _check_ranges(options)
    settings = Settings(
        allow=user.allow,
        signals=options.signals or Signals(),
        muted=user.mute,
        alone=user.alone,
        receipts=user.receipts,
        projects=tuple((real_folder(folder), each) for folder, each in user.projects.items()),
        host=host,
    )
    if user.judge:
        user = attrs.evolve(user, judge=_judge_of(user.judge, host))
    return _overlay(_overlay(settings, user), options)


def real_folder(folder: str) -> str:
    return Path(os.path.realpath(os.path.expanduser(folder))).as_posix()


def _judge_of(judge: UserJudge, host: str | None) -> UserJudge | None:
    if judge.provider != "host":
        return judge
    if host in UNJUDGED_HOSTS or (judge.hosts is not None and host not in judge.hosts):
        return None
    return attrs.evolve(judge, provider="client", evidence=judge.evidence or "full") if host in LENDING_HOSTS else judge


def _idle_entry(user: UserFile, path: Path) -> str | None:
    layers: list[UserFile | ProjectSettings] = [user, *user.projects.values()]
    faults = (fault for layer in layers for fault in idle_entries(layer.allow, layer.mute))
    return next((f"{clip(str(path), 200)}: {fault}" for fault in faults), None)


def _overlay(settings: Settings, layer: UserFile | Options) -> Settings:
    given = {name: value for name in SHARED if (value := getattr(layer, name)) is not None}
    if judge := layer.judge:
        # An address or a model belongs to its provider, and is not passed on to another.
        below = settings.judge if settings.judge.provider == judge.provider else JudgeOptions(judge.provider)
        values = {name: getattr(judge, name) for name in attrs.fields_dict(JudgeOptions)}
        given["judge"] = attrs.evolve(below, **{name: value for name, value in values.items() if value is not None})
    return attrs.evolve(settings, **given)


def _check_user_file(user: UserFile) -> None:
    _check_ranges(user)
    if any("\0" in folder or not os.path.isabs(os.path.expanduser(folder)) for folder in user.projects):
        raise InvalidInput('each of projects needs its whole path, as in [projects."~/src/shop"]')


def _check_ranges(layer: UserFile | Options) -> None:
    values = [(camel_case(name), getattr(layer, name), bounds) for name, bounds in RANGES.items()]
    values += [("judge.timeoutMs", layer.judge.timeout_ms, TIMEOUT_RANGE)] if layer.judge else []
    for name, value, (least, most) in values:
        if value is not None and not least <= value <= most:
            raise InvalidInput(f"{name} must be from {least} to {most}")
