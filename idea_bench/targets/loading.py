"""A user's own code and weights."""

import importlib
import pickle
import sys
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from idea_bench.errors import UserError


def import_named(name: str, key: str) -> Any:
    """`file.py:Name`, or `module.Name` from the installed packages or the working folder."""
    where, _, attribute = name.rpartition(":" if ":" in name else ".")
    file = Path(where).expanduser() if where.endswith(".py") else None
    if file and not file.is_file():
        raise UserError(f"{key}: there is no file {file}.")
    # Her file may import its neighbours.
    folder = str(file.parent.resolve() if file else Path.cwd())
    sys.path.insert(0, folder)
    try:
        module = importlib.import_module(file.stem if file else where)
        if file and Path(module.__file__ or "").resolve() != file.resolve():
            raise ImportError(f"another module named {file.stem} is already imported; rename the file")
        return getattr(module, attribute)
    except Exception as error:
        raise UserError(
            f"{key}={name} cannot be imported: {error}. Write it as file.py:Name or module.Name."
        ) from error
    finally:
        sys.path.remove(folder)


def absolute_name(name: str) -> str:
    """The same object's name for `import_named`, good from any working folder."""
    where, _, attribute = name.rpartition(":" if ":" in name else ".")
    file = Path(where if where.endswith(".py") else f"{where}.py").expanduser()
    return f"{file.resolve()}:{attribute}" if file.is_file() else name


def load_weights(model: nn.Module, path: Path) -> None:
    """From safetensors or a state dict. Nothing else is unpickled."""
    if not path.is_file():
        raise UserError(f"target.weights: there is no file {path}.")
    try:
        state = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, KeyError) as error:
        raise UserError(f"{path} is not a state dict. Save it with torch.save(model.state_dict(), path).") from error
    try:
        model.load_state_dict(state)
    except (RuntimeError, TypeError) as error:
        raise UserError(f"{path} does not fit {type(model).__name__}: {' '.join(str(error).split())[:300]}") from error
