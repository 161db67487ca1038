"""How Hydra composes the settings of a run from conf/."""

import difflib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from idea_bench.errors import UserError

_PACKAGE = Path(__file__).parent
# A wheel holds conf/ inside the package; a checkout, beside it.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

# Their values are users' own text, which may hold spaces, brackets or any alphabet.
TEXT_KEYS = re.compile(
    r"out|dataset\.(path|label|smiles_column|id_column|sheet|explained_class|rule)|target\.(model|weights|featuriser)"
)


def compose(overrides: Sequence[str] = (), config_dir: str | None = None) -> dict[str, Any]:
    """The resolved settings of one run. `config_dir` adds a user's own options."""
    overrides = [*map(quote_text, overrides), *search_path(config_dir)]
    with told_briefly(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        return resolve(hydra.compose("config", overrides))


def search_path(config_dir: str | None) -> list[str]:
    if config_dir and not Path(config_dir).is_dir():
        raise UserError(f"There is no folder {config_dir}.")
    return [f"hydra.searchpath=[{quoted(f'file://{Path(config_dir).resolve()}')}]"] if config_dir else []


def resolve(config: DictConfig) -> dict[str, Any]:
    return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)  # type: ignore[return-value]


def quoted(text: str) -> str:
    """`text` as a value that Hydra reads back unchanged."""
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def quote_text(override: str, sweep: bool = False) -> str:
    """Quote a path, a column's name or a SMARTS that Hydra's grammar would reject or misread."""
    key, _, value = override.partition("=")
    if not TEXT_KEYS.fullmatch(key) or value == "null" or value.lstrip("[ ").startswith(("'", '"')):
        return override
    try:
        parsed = OverridesParser.create().parse_override(override)
    except HydraException:
        return f"{key}={quoted(value)}"
    # Hydra would read the file name 1e3 or 007 as a number.
    kept = sweep if parsed.is_sweep_override() else isinstance(parsed.value(), list) and key == "dataset.rule"
    return override if kept else f"{key}={quoted(value)}"


def options(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("[!_]*.yaml"))


def dated_folder() -> Path:
    """A new name under outputs/."""
    return Path("outputs") / datetime.now().strftime("%Y-%m-%d/%H-%M-%S-%f")[:-3]


@contextmanager
def told_briefly() -> Iterator[None]:
    """Hydra's errors run to many lines, and suggest a `+` that would only hide a typing mistake."""
    try:
        yield
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        if group == "hydra/launcher":
            raise UserError(
                f"There is no launcher '{name}'. The extra `joblib` brings joblib, and `slurm` brings submitit_slurm."
            ) from error
        raise UserError(f"There is no {group} '{name}'. Choose from: {', '.join(options(group))}.") from error
    except (HydraException, OmegaConfBaseException) as error:
        lines = str(error).strip().splitlines()
        if unknown := re.match(r"Could not override '([^']+)'", lines[0]):
            raise UserError(_no_such_key(unknown[1])) from error
        if "Sweep" in lines[0] or "Ambiguous value" in lines[0]:
            raise UserError("A list of values with commas is a sweep: add -m, or quote the value.") from error
        raise UserError(f"Cannot read the settings: {lines[0]} (settings are written key=value).") from error


def _no_such_key(key: str) -> str:
    known = ["seed", "device", "out", *(path.name for path in CONF.iterdir() if path.is_dir())]
    for group, values in OmegaConf.to_container(OmegaConf.load(CONF / "config.yaml")).items():  # type: ignore[union-attr]
        known += [f"{group!s}.{name}" for name in values] if isinstance(values, dict) else [str(group)]
    close = difflib.get_close_matches(key, known, n=1, cutoff=0.8)
    return f"There is no setting {key}." + (f" Did you mean {close[0]}?" if close else " `run --cfg` lists them.")
