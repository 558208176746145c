"""The settings in force: the defaults, then the user's file, then the client's options."""

import attrs

from jev_server.model.codec import InvalidInput, camel_case
from jev_server.model.settings import Settings
from jev_server.model.toml import from_toml
from jev_server.model.wire import JudgeOptions, Options, Policy, Signals
from jev_server.store.places import config_file

RANGES = {"max_supplement_rounds": (0, 100), "no_progress_rounds": (1, 100), "evidence_chars": (1, 1_000_000)}
TIMEOUT_RANGE = (1, 300_000)
SHARED = ("policy", *RANGES)


@attrs.frozen
class UserFile:
    policy: Policy | None = None
    max_supplement_rounds: int | None = None
    no_progress_rounds: int | None = None
    evidence_chars: int | None = None
    judge: JudgeOptions | None = None
    allow: tuple[str, ...] = ()


def load_settings(options: Options | None = None) -> Settings:
    path, options = config_file(), options or Options()
    try:
        user = from_toml(path.read_bytes(), UserFile, str(path))
    except (FileNotFoundError, NotADirectoryError):
        user = UserFile()
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from None
    settings = Settings(allow=user.allow, signals=options.signals or Signals())
    return _overlay(_overlay(settings, user, f"{path}: "), options, "")


def _overlay(settings: Settings, layer: UserFile | Options, where: str) -> Settings:
    given = {name: value for name in SHARED if (value := getattr(layer, name)) is not None}
    for name in RANGES.keys() & given.keys():
        _check_range(given[name], RANGES[name], where + camel_case(name))
    if judge := layer.judge:
        if judge.timeout_ms is not None:
            _check_range(judge.timeout_ms, TIMEOUT_RANGE, f"{where}judge.timeoutMs")
        # An address or a model belongs to its provider, and is not passed on to another.
        below = settings.judge if settings.judge.provider == judge.provider else JudgeOptions(judge.provider)
        given["judge"] = attrs.evolve(below, **attrs.asdict(judge, filter=lambda _, value: value is not None))
    return attrs.evolve(settings, **given)


def _check_range(value: int, bounds: tuple[int, int], name: str) -> None:
    if not bounds[0] <= value <= bounds[1]:
        raise InvalidInput(f"{name} must be from {bounds[0]} to {bounds[1]}")
