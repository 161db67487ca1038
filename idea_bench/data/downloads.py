"""The public source files: where each comes from, and its SHA-256."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from idea_bench.console import say
from idea_bench.errors import UserError

GITHUB = "https://raw.githubusercontent.com"
ATTRIBUTION = f"{GITHUB}/google-research/graph-attribution/03e7495379df26a21395b25c6a14d92dc27fc3b0/data"
PGEXPLAINER = f"{GITHUB}/flyingdoog/PGExplainer/51edc7b3000e980635f68618af027ae24297f6e5/dataset"
GNES = f"{GITHUB}/LiTszOn/comp5331_project/a2d87defdb85cdc62e3594601f693c0bced22c31"
ATTENTIVE_FP = f"{GITHUB}/OpenDrugAI/AttentiveFP/dda6708342ffe255ded73c459ad64214a4615542/data"


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def find(self) -> Path | None:
        """The local copy, in IDEA_BENCH_DATA or among earlier downloads."""
        return next((f / self.name for f in (data_folder(), _downloads()) if (f / self.name).is_file()), None)

    def fetch(self) -> Path:
        """The file, downloaded if need be, and always checked."""
        path = self.find() or self._download()
        if sha256(path) != self.sha256:
            raise UserError(f"{path} is not the published file: its SHA-256 differs. Replace it with {self.url}.")
        return path

    def _download(self) -> Path:
        import pooch

        folder = data_folder()
        if folder.exists() and not os.access(folder, os.W_OK):
            folder = _downloads()
        say(f"Downloading {self.name}")
        pooch.get_logger().setLevel("ERROR")
        try:
            return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", self.name, folder))
        except (OSError, ValueError) as error:
            cause = "its SHA-256 differs" if isinstance(error, ValueError) else type(error).__name__
            raise UserError(
                f"Could not download {self.name} from {self.url} ({cause}).\n"
                "Put the file in a folder and name that in IDEA_BENCH_DATA, or use dataset=nci, which is built in."
            ) from error


def data_folder() -> Path:
    return Path(os.environ.get("IDEA_BENCH_DATA") or _downloads()).expanduser()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _downloads() -> Path:
    return user_cache_path("idea-bench") / "downloads"


DOWNLOADS = {
    download.name: download
    for download in [
        Download(
            f"{ATTRIBUTION}/benzene/benzene_smiles.csv",
            "aa52389639d0989dc5bb726c364fbc38ed520468d6606d67679d24b7e6720a28",
        ),
        Download(
            f"{ATTRIBUTION}/logic7/logic7_smiles.csv",
            "7915107a397240cec3daf027d713db2bed107d19d9d941b6d36a4a334a5dfae8",
        ),
        Download(
            f"{ATTRIBUTION}/logic8/logic8_smiles.csv",
            "7c4d1863a2f6a026ef3dafc4c7f54519cdd75aa15ea1f298b08e64fa3b75d11d",
        ),
        Download(f"{PGEXPLAINER}/Mutagenicity.zip", "20c0134bad28fa23a1dd928c6cf5afa6b6f1db10758d8622cfac7245207a95ca"),
        Download(f"{GNES}/data/BBBP.csv", "6aecd84110e8c0549bc4e2e486c52267d4e775178fca8999f5465029e31e75bb"),
        Download(f"{ATTENTIVE_FP}/bace.csv", "f3fb9ce90bada3e2bd6148b0df13f8f8145a357bf87df0dd5b391ede974fc737"),
        Download(f"{ATTENTIVE_FP}/tox21.csv", "7d7e7facd853a63e79ddce4e9c3fcb7a0d83a1c300b603031c0f2c64fbe77761"),
        Download(
            f"{GNES}/human_mask/BBBP_train.csv", "f0cc9c0220ee14a7d0196e3ff30a7ca7c5974504d976c2301028637576699db6"
        ),
        Download(f"{GNES}/human_mask/BBBP_val.csv", "a456b08d8e93140db5af1d67fd1de41dd37c803bf45d2f44aca7786833b21272"),
        Download(
            f"{GNES}/human_mask/BBBP_test.csv", "9ecbb6b11993c3631a621c0075bf2d657449311a547e5ac0a7853756b487a3c9"
        ),
    ]
}
