"""Fails if our streams combine registers in a way that neither Vela's do nor the docs list.

Usage: build/venv/bin/python benchmarks/registers.py MODELS [--no-extensions] [--cache DIR] ...

Vela's streams are those for the models, and for random graphs.
The list is read from docs/internals/extensions.md, so there is no second one to keep in step.
"""

import argparse
import importlib.metadata
import itertools
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from vela_evidence import ROOT, TOOLS, CompileError, find_combinations, run, survey_random_graphs

SYSTEMS = [
    "ethos-u55-32,Ethos_U55_Deep_Embedded,Sram_Only",
    "ethos-u55-128,Ethos_U55_High_End_Embedded,Shared_Sram",
    "ethos-u65-256,Ethos_U65_High_End,Dedicated_Sram",
    "ethos-u65-512,Ethos_U65_High_End,Shared_Sram",
    "ethos-u85-256,Ethos_U85_SYS_Flash_High,Shared_Sram",
    "ethos-u85-1024,Ethos_U85_SYS_DRAM_Mid,Dedicated_Sram",
]
OUR_GOALS = ["Performance", "Size", "Smallest"]
VELA_GOALS = ["Performance", "Size"]


@dataclass(frozen=True)
class Job:
    """One model, for one system and goal."""

    model: Path
    system: str
    goal: str

    def __str__(self) -> str:
        return f"{self.model.name} for {self.system} with {self.goal}"

    @property
    def product(self) -> str:
        return self.system.split("-")[1]

    def disassemble(self, compiler: Sequence[object]) -> str:
        """The commands that `compiler` makes, which are none if all stays on the CPU."""
        npu, config, mode = self.system.split(",")
        flags = ["--accelerator-config", npu, "--system-config", config, "--memory-mode", mode]
        flags += ["--config", "Arm/vela.ini", "--optimise", self.goal]
        with tempfile.TemporaryDirectory() as folder:
            run(*compiler, self.model, *flags, "--output-dir", folder)
            (output,) = (own for own in Path(folder).iterdir() if own.suffix in (".tflite", ".npz"))
            try:
                return run(TOOLS / "ethosu-run", "--disassemble", output)
            except CompileError as error:
                if "has no ethos-u operator" in str(error):
                    return ""
                raise


def disassemble_vela(job: Job, cache: Path) -> str:
    version = importlib.metadata.version("ethos-u-vela")
    digest = sha256(job.model.read_bytes()).hexdigest()[:16]
    path = cache / f"{version}-{digest}-{job.system}-{job.goal}.txt"
    if not path.exists():
        try:
            text = job.disassemble([sys.executable, "-m", "ethosu.vela"])
        except CompileError as error:
            # A model that Vela refuses only gives no evidence.
            print(f"Vela has no stream of {job}: {error}", file=sys.stderr)
            return ""
        partial = path.with_suffix(".partial")
        partial.write_text(text)
        partial.replace(path)
    return path.read_text()


def read_extensions() -> list[re.Pattern[str]]:
    """The patterns in the last column of the table of extensions."""
    page = (ROOT / "docs/internals/extensions.md").read_text()
    section = page.partition("\n## Extensions\n")[2].partition("\n## ")[0]
    cells = re.findall(r"^\|.* \| (.*) \|$", section, re.MULTILINE)
    return [compile_pattern(own) for cell in cells for own in re.findall("`(.*?)`", cell)]


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`*` stands for any word, and `a/b` for either."""
    words = (r"\S+" if word == "*" else word.replace("/", "|") for word in pattern.split())
    return re.compile(" ".join(f"(?:{word})" for word in words))


def find_models(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(own for own in path.iterdir() if own.suffix in (".tflite", ".tosa"))
        else:
            yield path


def survey_vela(models: Sequence[Path], systems: Sequence[str], cache: Path) -> set[str]:
    found = survey_random_graphs(cache)
    for job in (Job(*each) for each in itertools.product(models, systems, VELA_GOALS)):
        found |= find_combinations(disassemble_vela(job, cache), job.product).keys()
    return found


def write_proven_settings(theirs: set[str]) -> None:
    """Gives each back end the list by which --no-extensions goes."""
    heading = "# The settings in Vela's streams. benchmarks/registers.py --update writes this.\n"
    for generation in ("U55", "U85"):
        own = (each for each in theirs if each.startswith("u85 ") == (generation == "U85"))
        lines = sorted(each.removeprefix("u85 ") + "\n" for each in own)
        path = ROOT / "lib/Backend" / generation / "Simulator/ProvenSettings.txt"
        path.write_text("".join([heading, *lines]))


def compare(
    models: Sequence[Path], systems: Sequence[str], theirs: set[str], has_extensions: bool
) -> bool:
    """Prints what is not Vela's, and returns whether all of that is allowed."""
    ours: dict[str, str] = {}
    compiler = [TOOLS / "ethosu-compile", *([] if has_extensions else ["--no-extensions"])]
    for job in (Job(*each) for each in itertools.product(models, systems, OUR_GOALS)):
        try:
            text = job.disassemble(compiler)
        except CompileError as error:
            sys.exit(f"cannot compile {job}: {error}")
        for combination, line in find_combinations(text, job.product).items():
            ours.setdefault(combination, f"{job}\n    {line}")

    extensions = read_extensions() if has_extensions else []
    novel = sorted(ours.keys() - theirs)
    unlisted = [own for own in novel if not any(each.fullmatch(own) for each in extensions)]
    for combination in novel:
        if combination not in unlisted:
            print(f"extension: {combination}")
    for combination in unlisted:
        print(f"UNPROVEN: {combination}\n  in {ours[combination]}")
    print(
        f"Of our {len(ours)} combinations, {len(ours) - len(novel)} are among Vela's "
        f"{len(theirs)}, {len(novel) - len(unlisted)} are listed, and {len(unlisted)} are neither"
    )
    return not unlisted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path, nargs="+", help="models, or folders of them")
    parser.add_argument(
        "--system",
        action="append",
        metavar="NPU,CONFIG,MODE",
        help=f"a system to compile for; may be repeated (default: {' '.join(SYSTEMS)})",
    )
    parser.add_argument("--cache", type=Path, help="a folder that keeps Vela's streams")
    parser.add_argument(
        "--no-extensions", action="store_true", help="compile with that flag, and allow none"
    )
    parser.add_argument(
        "--update", action="store_true", help="only rewrite the compiler's lists of Vela's settings"
    )
    arguments = parser.parse_args()
    systems = arguments.system or SYSTEMS
    if not all(re.fullmatch(r"ethos-[\w-]+,[^,]+,[^,]+", system) for system in systems):
        parser.error(f"--system takes three names, as in {SYSTEMS[0]}")
    if not (models := list(find_models(arguments.models))):
        parser.error("found no .tflite or .tosa file")
    if missing := [model for model in models if not model.is_file()]:
        parser.error(f"{missing[0]} does not exist")

    with tempfile.TemporaryDirectory() as folder:
        cache = arguments.cache or Path(folder)
        cache.mkdir(parents=True, exist_ok=True)
        theirs = survey_vela(models, systems, cache)
    if arguments.update:
        write_proven_settings(theirs)
    else:
        sys.exit(not compare(models, systems, theirs, not arguments.no_extensions))


if __name__ == "__main__":
    main()
