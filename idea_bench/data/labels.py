"""From a column of text to class numbers."""

import math
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from idea_bench.errors import UserError

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-", "?"}
MIN_ROWS, MIN_CLASS_ROWS, MAX_CLASSES = 20, 3, 30

ClassName = bool | int | str | None


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def encode(cells: Sequence[str], source: str) -> tuple[Tensor, list[str]]:
    """Class numbers [B] and the classes' names, in order. `source` names the labels in messages."""
    if len(cells) < MIN_ROWS:
        raise UserError(f"Too few rows: {len(cells)} are usable with {source}, and training needs {MIN_ROWS}.")
    values = [_value(cell) for cell in cells]
    counts = Counter(values)
    numbers = sorted(value for value in counts if isinstance(value, float))
    words = sorted(value for value in counts if isinstance(value, str))
    if len(numbers) > MAX_CLASSES or not all(number.is_integer() for number in numbers):
        example = next((number for number in numbers if not number.is_integer()), numbers[-1])
        raise UserError(
            f"{source} looks continuous ({len(numbers)} values, such as {example:g}). "
            "Only classifiers are explained, not regression: make classes with a threshold first."
        )
    if numbers and words:
        raise UserError(f"{source} mixes numbers with words such as '{words[0]}'. Correct or empty those cells.")
    if len(words) > MAX_CLASSES:
        raise UserError(f"{source} has {len(words)} different values; the limit is {MAX_CLASSES} classes.")
    ordered: list[float | str] = [*numbers, *words]
    places = {value: place for place, value in enumerate(ordered)}
    classes = [_name(value) for value in places]
    if len(classes) == 1:
        raise UserError(f"{source} gives only one class, '{classes[0]}'; a classifier needs two.")
    rare, count = counts.most_common()[-1]
    if count < MIN_CLASS_ROWS:
        raise UserError(f"Too few rows of class '{_name(rare)}' under {source}: {count}, of {MIN_CLASS_ROWS} needed.")
    return torch.tensor([places[value] for value in values]), classes


def explained_class(named: ClassName, classes: list[str], positive_by_default: bool) -> int | None:
    """The class that the user named, or the default: the larger of two numbers, else the prediction."""
    options = f"one of {', '.join(classes)}, or predicted"
    if named is None and positive_by_default and len(classes) == 2:
        if isinstance(_value(classes[1]), str):
            raise UserError(f"The labels are words, so name the class to explain: dataset.explained_class={options}.")
        return 1
    if named is None or named == "predicted":
        return None
    if (name := _name(_value(str(named)))) not in classes:
        raise UserError(f"dataset.explained_class={named} is not a class. Use {options}.")
    return classes.index(name)


def _value(cell: str) -> float | str:
    """`1`, `1.0`, `1,0` and a spreadsheet's `TRUE` are one label, and so are `Active` and `active`."""
    text = " ".join(cell.casefold().replace("−", "-").split())
    try:
        number = float({"true": "1", "false": "0"}.get(text, text.replace(",", ".")))
    except ValueError:
        return text
    return number if math.isfinite(number) else text


def _name(value: float | str) -> str:
    return value if isinstance(value, str) else str(int(value))
