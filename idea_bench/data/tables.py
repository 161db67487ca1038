"""Files of molecules as people save them: CSV, TSV, .smi, SDF and xlsx, read a row at a time."""

import csv
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rdkit import Chem, rdBase

from idea_bench.errors import UserError

MAX_FILE_BYTES = 2**30
HEADER_LINES = 50
# Names of the SMILES column and of the id column, the surest first.
SMILES_NAMES = ("smiles", "(canonical|isomeric)[ _-]?smiles", r"(\S+ )?\S*smiles\S*( \S+)?", "mol|molecule|structure")
ID_NAMES = ("id", r"(mol|molecule|compound)[ _-]?id", r"(\S+[ _-])?name|title", r"\S+[ _-]id|cid|identifier")


@dataclass(frozen=True)
class Row:
    number: int  # position among the data rows, from 0; empty rows do not count
    structure: str  # a SMILES or a mol block
    id: str
    label: str
    problem: str = ""


def read_rows(
    path: Path,
    smiles_column: str | None = None,
    id_column: str | None = None,
    label: str | None = None,
    sheet: str | None = None,
) -> Iterator[Row]:
    """The data rows. Columns are matched in any letter case, and cells lose the spaces around them."""
    check_size(path)
    names = (re.escape(_plain(smiles_column)),) if smiles_column else SMILES_NAMES
    try:
        lines = (row for row in ([cell.strip() for cell in raw] for raw in _cells(path, names, sheet)) if any(row))
        header = next(lines)
        structure = 0 if path.suffix.lower() in (".sdf", ".sd") else _smiles_column(header, names, path)
        name = _column(header, id_column, path) if id_column else next(iter(_matches(header, ID_NAMES)[1]), None)
        places = (structure, name, _column(header, label, path) if label else None)
        for number, cells in enumerate(lines):
            text, row_id, value = ("" if place is None or place >= len(cells) else cells[place] for place in places)
            problem = "more cells than the header has" if any(cells[len(header) :]) else ""
            yield Row(number, text, row_id, value, problem)
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx.") from error
    except (csv.Error, zipfile.BadZipFile) as error:
        raise UserError(f"{path} cannot be read: {error}.") from error


def check_size(path: Path) -> None:
    """Refuse a missing file, and one past the limit. An archive counts unpacked."""
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > MAX_FILE_BYTES:
        raise UserError(f"{path} holds {size:,} bytes; the limit is {MAX_FILE_BYTES:,}. Split it.")


def _cells(path: Path, names: tuple[str, ...], sheet: str | None) -> Iterable[list[str]]:
    """The header, then the rows below it."""
    match path.suffix.lower():
        case ".sdf" | ".sd":
            return _sdf(path)
        case ".xlsx" | ".xlsm":
            return _workbook(path, names, sheet)
        case ".xls" | ".ods" | ".gz" | ".zip":
            raise UserError(f"{path.suffix} files are not read. Save {path.name} as CSV, TSV, .smi, SDF or xlsx.")
    return _text(path, names)


def _text(path: Path, names: tuple[str, ...]) -> Iterator[list[str]]:
    smi = path.suffix.lower() in (".smi", ".smiles")
    with path.open(encoding="utf-8-sig", newline="") as file:
        top = list(islice(file, HEADER_LINES))
        readings = {
            separator: [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in top]
            for separator in ",;\t|" + " " * smi
        }
        # A .smi file needs no header, and a molecule's name in it must not pass for one.
        found = {s: at for s, lines in readings.items() if (at := _header(lines, names[:2] if smi else names))}
        file.seek(0)
        if smi and not found:
            yield ["smiles", "name"]
            yield from (line.split(maxsplit=1) for line in file if not line.startswith("#"))
            return
        if not found:
            raise _no_smiles_column(
                path, max((c for lines in readings.values() for c in lines[:1]), key=len, default=[])
            )
        separator = min(found, key=found.__getitem__)
        start = found[separator][-1]
        width = len(readings[separator][start])
        reader = csv.reader(islice(file, start, None), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            # A stray quote would silently swallow the rows after it.
            if any("\n" in c and c.strip().partition("\n")[2].count(separator) >= width - 1 for c in cells):
                raise UserError(f'{path}: a quotation mark (") before line {start + reader.line_num} is never closed.')
            yield cells


def _workbook(path: Path, names: tuple[str, ...], sheet: str | None) -> Iterator[list[str]]:
    from openpyxl import load_workbook

    def rows(title: str) -> Iterator[list[str]]:
        book[title].reset_dimensions()  # some programs store a wrong size, which would cut rows off
        return (["" if cell is None else str(cell) for cell in row] for row in book[title].values)

    try:
        book = load_workbook(path, read_only=True, data_only=True)
    except KeyError as error:
        raise UserError(f"{path} is not an Excel workbook.") from error
    try:
        titles = [page.title for page in book.worksheets if sheet is None or _plain(page.title) == _plain(sheet)]
        if not titles:
            raise UserError(f"{path} has no sheet '{sheet}'. Its sheets: {', '.join(book.sheetnames)}.")
        found = {title: at for title in titles if (at := _header(islice(rows(title), HEADER_LINES), names))}
        if not found:
            raise _no_smiles_column(path, next(rows(titles[0]), []))
        if len(found) > 1:
            raise UserError(
                f"Several sheets hold molecules: {', '.join(found)}. Name one with dataset.sheet or --sheet."
            )
        ((title, at),) = found.items()
        yield from islice(rows(title), at[-1], None)
    finally:
        book.close()


def _sdf(path: Path) -> Iterator[list[str]]:
    """The first column is the mol block, which keeps the file's order of atoms; the last is its title."""
    with path.open(encoding="utf-8-sig") as file:
        tags = list(dict.fromkeys(tag[1] for line in file if (tag := re.match(r">.*<(.+)>", line))))
        yield ["(mol block)", *tags, "title"]
        file.seek(0)
        supplier = Chem.SDMolSupplier()
        while record := "".join(iter(lambda: _record_line(next(file, "")), "")):
            with rdBase.BlockLogs():
                supplier.SetData(record + "\n$$$$\n", sanitize=False)
                mol = next(supplier, None)
            title, _, block = record.partition("M  END")[0].partition("\n")
            values = [mol.GetProp(tag) if mol is not None and mol.HasProp(tag) else "" for tag in tags]
            # A stand-in for the title line, which may be blank, survives the stripping of cells.
            yield [f"molecule\n{block}M  END", *values, title] if record.strip() else []


def _record_line(line: str) -> str:
    return "" if line.startswith("$$$$") else line


def _header(lines: Iterable[list[str]], names: tuple[str, ...]) -> tuple[int, ...] | None:
    """The likeliest header, as a sort key that ends in its line: the surest name, then the most columns.

    A line of one cell comes last, since a title such as "SMILES export" names the column too.
    """
    keys = [
        (len(list(filter(None, cells))) == 1, rank, -len(cells), line)
        for line, cells in enumerate(lines)
        if (rank := _matches(cells, names)[0]) < len(names)
    ]
    return min(keys, default=None)


def _matches(header: list[str], names: tuple[str, ...]) -> tuple[int, list[int]]:
    """The first pattern that matches any column, and the columns that it matches."""
    for rank, pattern in enumerate(names):
        if found := [place for place, cell in enumerate(header) if re.fullmatch(pattern, _plain(cell[:200]))]:
            return rank, found
    return len(names), []


def _smiles_column(header: list[str], names: tuple[str, ...], path: Path) -> int:
    found = _matches(header, names)[1]
    if len(found) != 1:
        raise _no_smiles_column(path, [header[place] for place in found] or header, several=bool(found))
    return found[0]


def _column(header: list[str], name: str, path: Path) -> int:
    found = _matches(header, (re.escape(_plain(name)),))[1]
    if len(found) != 1:
        raise UserError(f"{path} has {len(found) or 'no'} columns named '{name}'. Its columns: {_listed(header)}.")
    return found[0]


def _no_smiles_column(path: Path, header: list[str], several: bool = False) -> UserError:
    if not header:
        return UserError(f"{path} has no header row that names a SMILES column.")
    return UserError(
        f"{path} has {'several SMILES columns' if several else 'no SMILES column among'}: {_listed(header)}. "
        "Name it with dataset.smiles_column or --smiles-column."
    )


def _listed(header: list[str]) -> str:
    return ", ".join(cell[:40] for cell in header[:20]) + ", …" * (len(header) > 20)


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
