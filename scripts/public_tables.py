#!/usr/bin/env python3
"""Download the public tables that the manual's figures come from, check their hashes, and prepare them.

It writes FOLDER/NAME.csv, and keeps the downloads in FOLDER/raw. docs/data.md gives their makers and licences.
"""

import argparse
import csv
import hashlib
import random
import sys
import urllib.request
from collections import Counter
from pathlib import Path

Row = list[str]
FAILURE_MODES = (
    "nlp-tlp/mwo2kg-and-echidna/96fc4477ea43a4bfd768430da386008b8803f1d1/mwo2kg/failure_mode_classification/input_data"
)
# Each file's place on GitHub, and its SHA-256.
SOURCES = {
    "fra_rail_accidents_2006.csv": (
        "sabreenaabedin/SYS4021/43d6821f99fe3835d9c4c14c4924d5763c46151b/TrainData/RailAccidents06.csv",
        "360f4e39b58c8c91cae64f8f9671ccdb94e8a695690ec6ef4bfdee364c7d9cef",
    ),
    "fmc_train.txt": (f"{FAILURE_MODES}/train.txt", "cf535a461c07e29555d8ad829a910bba6ceebaf7b2934eba231134967c58c4bc"),
    "fmc_dev.txt": (f"{FAILURE_MODES}/dev.txt", "83fe89df0f97ceca21eca6c32a3306e7ec138ddbbfffbf7770ab872a4909a567"),
    "fmc_test.txt": (f"{FAILURE_MODES}/test.txt", "42227739b30a0e25ed5c36aaa630e1403dcd5cd3f1f8515aa43910e388ca6565"),
    "cwru_bearing_features.csv": (
        "biswajitsahoo1111/cbm_codes_open/ea4d1654e99cc457c28644bd54ac1e55c01abae0/"
        "notebooks/data/feature_time_48k_2048_load_1.csv",
        "3be53b17624dcbf32efeeea6c5eaf325c99cd6c792863cc31d0b473452420b52",
    ),
    "steel_plates_faults.csv": (
        "Akshay9705/adapting-digital-tools-and-lean-six-sigma/e34668f18b4fdb42dd090da860aea22a85222d14/"
        "data/SteelPlatesFaults_Clean.csv",
        "20825a4f48de8fd9aba03200093a0bcf79091e7151788573c04ac374215c52b2",
    ),
    "skab_pump_leak.csv": (
        "waico/SKAB/b2c0d46c2971dcbfe71e26087b6d231998bb91c2/data/other/1.csv",
        "3beaf861bdfe9b4f4eff8e7567c1dd3f506fbd0ce667fc9399d04bd2dc70623d",
    ),
    "image_segmentation.dat": (
        "ExtremeLearningMachines/ELM-MATLAB-and-Online.Sequential.ELM/bacb4b7ea8c5c6565dc57ad1ada0de95eb799d83/"
        "elmbase/samples/segment/segment1.dat",
        "654d9b17218156112b7e0854f5d8d2b47ca3bff9523f84b2419c49856176fa68",
    ),
}


def fetch(raw: Path, mirror: Path | None) -> None:
    for name, (place, expected) in SOURCES.items():
        if (raw / name).is_file() and hashlib.sha256((raw / name).read_bytes()).hexdigest() == expected:
            continue
        address = (mirror.resolve() / name).as_uri() if mirror else f"https://raw.githubusercontent.com/{place}"
        try:
            with urllib.request.urlopen(address, timeout=60) as response:
                contents = response.read()
        except OSError as error:
            sys.exit(f"cannot fetch {address}: {error}")
        if (found := hashlib.sha256(contents).hexdigest()) != expected:
            sys.exit(f"{address} is not the file that our figures come from: its SHA-256 is {found}, not {expected}")
        (raw / name).write_bytes(contents)


def read(path: Path, encoding: str = "utf-8") -> list[Row]:
    with open(path, newline="", encoding=encoding) as file:
        return list(csv.reader(file))


def with_split(header: Row, rows: list[Row]) -> list[Row]:
    """Shuffled, with a 6:2:2 split that is stratified on the last column."""
    cycle = ["train", "test", "validation", "train", "train"]
    seen: Counter[str] = Counter()
    table = [[*header, "label", "split"]]
    for row in random.Random(0).sample(rows, len(rows)):
        table.append([*row, cycle[seen[row[-1]] % len(cycle)]])
        seen[row[-1]] += 1
    return table


def rail_accidents(raw: Path) -> list[Row]:
    """One report of each accident. A narrative is cut into 15 cells of 100 characters."""
    header, *rows = read(raw / "fra_rail_accidents_2006.csv", "latin-1")
    causes = {"H": "human", "T": "track", "M": "miscellaneous", "E": "equipment", "S": "signal"}
    table = []
    for report in (dict(zip(header, row)) for row in rows):
        words = "".join(report[f"NARR{i}"].ljust(100) for i in range(1, 16)).split()
        if report["JOINTCD"] == "1" and words:
            table.append([" ".join(words), causes[report["CAUSE"][0]]])
    return with_split(["text"], table)


def failure_modes(raw: Path) -> list[Row]:
    parts = {"train": "train", "dev": "validation", "test": "test"}
    return [
        ["text", "label", "split"],
        *([*row, split] for part, split in parts.items() for row in read(raw / f"fmc_{part}.txt")),
    ]


def bearings(raw: Path) -> list[Row]:
    """Every healthy window against every 27th faulty one: 230 to 77, the second paper's 3:1."""
    header, *rows = read(raw / "cwru_bearing_features.csv")
    healthy = [[*row[:-1], "normal"] for row in rows if row[-1].startswith("Normal")]
    faulty = [[*row[:-1], "fault"] for row in rows if not row[-1].startswith("Normal")]
    return with_split(header[:-1], healthy + faulty[::27])


def steel_plates(raw: Path, bumps_only: bool = False) -> list[Row]:
    header, *rows = read(raw / "steel_plates_faults.csv")
    kinds = [header[27 + row[27:].index("1")] for row in rows]
    if bumps_only:
        kinds = ["bump" if kind == "Bumps_Fault" else "other" for kind in kinds]
    return with_split(header[:27], [[*row[:27], kind] for row, kind in zip(rows, kinds)])


def steel_bumps(raw: Path) -> list[Row]:
    return steel_plates(raw, bumps_only=True)


def segmentation(raw: Path) -> list[Row]:
    rows = [line.split() for line in (raw / "image_segmentation.dat").read_text().splitlines()]
    return [[*(f"x{i}" for i in range(1, 20)), "label"], *rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("data"), help="data by default")
    parser.add_argument("--from", dest="mirror", type=Path, help="a local folder of the raw files, in GitHub's place")
    args = parser.parse_args()
    raw = args.folder / "raw"
    raw.mkdir(parents=True, exist_ok=True)
    fetch(raw, args.mirror)
    for prepare in (rail_accidents, failure_modes, bearings, steel_plates, steel_bumps, segmentation):
        path, table = args.folder / f"{prepare.__name__}.csv", prepare(raw)
        if path.exists() and read(path, "latin-1") != [
            [cell.encode().decode("latin-1") for cell in row] for row in table
        ]:
            sys.exit(f"{path} is there already, with other rows; move it or choose another folder")
        with open(path, "w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(table)
        print(f"{path}: {len(table) - 1} rows")


if __name__ == "__main__":
    main()
