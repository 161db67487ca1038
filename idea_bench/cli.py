"""The verbs. Nothing heavy is imported until one runs."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from idea_bench.errors import UserError

RUN_HELP = """\
settings, written key=value (the default first):
  dataset      nci, benzene, mutagenicity, alkane, fluoride, ba2motifs, bbbp, bace, tox21, smiles, tu
  target       gcn, gat, gin, eu_gnn, eu_gnn_nt, eu_gnn_nv, bayesian_gcn, gdc, bgnn_ae, custom
  explainer    pgexplainer, refine, vinfor, proxyexplainer (these four take any objective),
               gnnexplainer, graphmask, d4explainer, mixupexplainer,
               gradcam, cam, saliency, integrated_gradients, occlusion, random, degree
  objective    idea, idea_paper, label, label_matched, direct, idea_kl, id_mse, id_infonce, ea, mix, joint
  uncertainty  none, measurement, structure, full
  seed, device, out, overwrite, stage1.*, stage2.*, evaluation.*; --cfg lists them all

examples:
  idea-bench run dataset=benzene explainer=pgexplainer
  idea-bench run dataset=smiles dataset.path=molecules.csv dataset.label=active
  idea-bench run -m dataset=benzene stage1.lambda_s=0.1,1 seed=0,1,2
"""


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="idea-bench", description="Train, explain and evaluate graph neural networks.")
    verbs = top.add_subparsers(dest="verb", required=True)

    run = verbs.add_parser(
        "run",
        help="train, explain and evaluate, and write a run folder",
        epilog=RUN_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("words", nargs="*", metavar="key=value")
    mode = run.add_mutually_exclusive_group()
    mode.add_argument("-m", "--multirun", action="store_true", help="sweep over values listed with commas")
    mode.add_argument("--cfg", action="store_true", help="print the settings and stop")
    mode.add_argument(
        "--repeat", type=Path, metavar="RUN", help="take the settings of a finished run; only out= may change"
    )
    run.add_argument("--config-dir", metavar="DIR", help="a folder of your own options, laid out like conf/")

    explain = verbs.add_parser("explain", help="apply finished runs to new molecules")
    explain.add_argument("words", nargs="+", metavar="RUN", help="a run's or a sweep's folder")
    explain.add_argument("file", metavar="FILE", help="CSV, TSV, .smi, SDF or xlsx")
    explain.add_argument("--out", required=True, metavar="DIR")
    for name in ("--smiles-column", "--id-column", "--sheet"):
        explain.add_argument(name, metavar="NAME")
    explain.add_argument("--device", default="auto")
    explain.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")

    tables = verbs.add_parser(
        "tables",
        help="run what is missing, then write the papers' tables and figures",
        epilog="in parallel: idea-bench tables hydra/launcher=joblib hydra.launcher.n_jobs=2",
    )
    tables.add_argument("words", nargs="*", metavar="NAME", help="experiments; also launcher, device= and tracker=")
    tables.add_argument("--list", action="store_true", help="show each experiment's runs done and left, and stop")
    tables.add_argument("--seeds", type=int, metavar="N", help="use seeds 0 to N − 1, not each experiment's own")
    tables.add_argument("--results", type=Path, default=Path("results"), metavar="DIR", help="default: results")

    data = verbs.add_parser("data", help="list the data sets, or fetch and describe the named ones")
    data.add_argument("words", nargs="*", metavar="NAME")
    return top


def run_verb(arguments: argparse.Namespace) -> int:
    from idea_bench.compose import compose

    if arguments.cfg:
        import yaml

        print(yaml.safe_dump(compose(arguments.words, arguments.config_dir), sort_keys=False), end="")
        return 0
    settings = {} if arguments.multirun else compose(arguments.words, arguments.config_dir)

    from idea_bench.job import Job
    from idea_bench.pipeline import execute
    from idea_bench.reporting import tables
    from idea_bench.storage.runs import read_settings

    if arguments.multirun:
        from idea_bench.sweep import sweep

        summary, out = sweep(arguments.words, arguments.config_dir)
        print(f"{tables.markdown(summary, escape=False)}\nWritten to {out}")
        return int((summary["status"] != "ok").any())
    if arguments.repeat:
        if any(not word.startswith("out=") for word in arguments.words):
            raise UserError("--repeat takes every setting from the run, except out=.")
        settings = read_settings(arguments.repeat) | {"out": settings["out"], "overwrite": False}
    result = execute(Job.of(settings))
    print(tables.markdown(tables.results_table(result.metrics), escape=False))
    print(*tables.remarks(result.metrics), f"Written to {result.folder}", sep="\n")
    return 0


def explain_verb(arguments: argparse.Namespace) -> int:
    from idea_bench.api import explain

    options = {
        name: getattr(arguments, name) for name in ("smiles_column", "id_column", "sheet", "device", "overwrite")
    }
    summary = explain(arguments.words, arguments.file, arguments.out, **options)
    print(f"Explained {summary['n_molecules']} molecules. Open {Path(arguments.out) / 'report.html'}")
    return 0


def tables_verb(arguments: argparse.Namespace) -> int:
    from idea_bench.experiments import plan, runner
    from idea_bench.reporting.tables import markdown

    overrides = [word for word in arguments.words if "=" in word]
    experiments = plan.load_all([word for word in arguments.words if "=" not in word], arguments.seeds)
    if arguments.list:
        print(markdown(runner.listing(experiments, arguments.results), escape=False), end="")
        return 0
    unfinished = runner.regenerate(experiments, arguments.results, overrides)
    print(f"Written to {arguments.results}" + f". Runs that failed or are missing: {unfinished}." * bool(unfinished))
    return int(unfinished > 0)


def data_verb(arguments: argparse.Namespace) -> int:
    from idea_bench import catalogue
    from idea_bench.reporting.tables import markdown

    print(
        markdown(catalogue.descriptions(arguments.words) if arguments.words else catalogue.listing(), escape=False),
        end="",
    )
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    top = parser()
    # argparse takes only the first stretch of positionals, and a flag may stand between settings.
    arguments, rest = top.parse_known_args(argv)
    if rest and (arguments.verb not in ("run", "tables") or any(word.startswith("-") for word in rest)):
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.words += rest
    # A scheduler's request to stop should tidy up just as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        verbs = {"run": run_verb, "explain": explain_verb, "tables": tables_verb, "data": data_verb}
        return verbs[arguments.verb](arguments)
    except (UserError, OSError) as error:
        print(f"idea-bench: {error}", file=sys.stderr)
        return 2 if isinstance(error, UserError) else 1
    except KeyboardInterrupt:
        print("idea-bench: interrupted.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
