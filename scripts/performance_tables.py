#!/usr/bin/env python3
"""Rewrites the tables of the two performance pages, and the chart, from the JSON in benchmark/results/.

A table stands between the lines <!-- table: NAME --> and <!-- end -->.
"""
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

Row = dict[str, Any]
Pair = tuple[Row, Row]

ROOT = Path(__file__).resolve().parent.parent
STEPS = {"analysis_ms": "Analysis", "first_solution_ms": "First solution", "refactor_ms": "Refactorization",
         "solve_ms": "Solve", "solve_16_ms": "16 solves"}


def results(name: str) -> list[Row]:
    rows: list[Row] = json.loads((ROOT / "benchmark" / "results" / f"{name}.json").read_text())["results"]
    wrong = [f"{row['engine']} on {row['matrix']}" for row in rows if row["engine"].startswith("Trigon") and not row["correct"]]
    if wrong:
        raise SystemExit(f"{name}.json has wrong answers: {', '.join(wrong)}")
    return rows


def pairs(name: str, peer: str = "cuDSS") -> list[Pair]:
    """Each row of Trigon's with the peer's for the same matrix and scalar."""
    rows = results(name)
    theirs = {(row["matrix"], row["scalar"]): row for row in rows if row["engine"] == peer}
    return [(row, theirs[row["matrix"], row["scalar"]]) for row in rows if row["engine"].startswith("Trigon")]


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def markdown(head: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(head) - 1)
    return "\n".join("| " + " | ".join(line) + " |" for line in [head, rule, *body])


def label(row: Row) -> str:
    return str(row["matrix"] if row["scalar"] == "double" else f"{row['matrix']}, {row['scalar'].replace('-', ' ')}")


def speedups(compared: Sequence[Pair], key: str) -> list[float]:
    return [theirs[key] / ours[key] for ours, theirs in compared]


def comparison(compared: Sequence[Pair], keys: Sequence[str] = tuple(STEPS), summary: bool = True) -> str:
    """Our time in milliseconds, and in bold how many times as long the peer takes."""
    body = [[label(ours)] + [f"{figure(ours[key])} (**{theirs[key] / ours[key]:.1f}x**)" for key in keys]
            for ours, theirs in compared]
    if summary:
        body.append(["Geometric mean"] + [f"**{geometric_mean(speedups(compared, key)):.1f}x**" for key in keys])
        body.append(["Worst row"] + [f"**{min(speedups(compared, key)):.1f}x**" for key in keys])
    return markdown(["Matrix"] + [STEPS[key] for key in keys], body)


def details() -> str:
    head = ["Matrix", "Rows", "Entries of L, M", "GFLOP", "TFLOP/s", "Solve, TB/s", "First factorization, ms", "Peak GB",
            "Backward error"]
    return markdown(head, [[
        label(ours), f"{ours['rows']:,}",
        f"{figure(ours['factor_entries'] / 1e6)} / {figure(theirs['factor_entries'] / 1e6)}",
        figure(ours["factor_flops"] / 1e9), f"{ours['factor_flops'] / ours['refactor_ms'] / 1e9:.1f}",
        f"{16 * ours['factor_entries'] / ours['solve_ms'] / 1e9:.1f}",
        f"{figure(ours['first_factor_ms'])} / {figure(theirs['first_factor_ms'])}",
        f"{ours['peak_bytes'] / 1e9:.2f} / {theirs['peak_bytes'] / 1e9:.2f}",
        f"{ours['backward_error']:.0e} / {theirs['backward_error']:.0e}"] for ours, theirs in pairs("cholesky") + pairs("parts")])


def methods() -> str:
    """Each method's refactorization, and in brackets its time over the Cholesky's."""
    times: dict[str, dict[str, float]] = {}
    for row in results("methods"):
        times.setdefault(label(row), {})[row["engine"]] = row["refactor_ms"]
    others = ["Trigon_Direct", "Trigon_LDL", "Trigon_LU"]
    return markdown(["Matrix", "Trigon_Cholesky", *others], [
        [matrix, figure(ms["Trigon_Cholesky"]), *(f"{figure(ms[name])} ({ms[name] / ms['Trigon_Cholesky']:.2f})" for name in others)]
        for matrix, ms in times.items()])


def alone(name: str) -> str:
    return markdown(["Matrix", "Entries of L, M", *STEPS.values(), "Backward error"], [[
        label(row), figure(row["factor_entries"] / 1e6), *(figure(row[key]) for key in STEPS),
        f"{row['backward_error']:.0e}"] for row in results(name)])


def chart(compared: Sequence[Pair]) -> str:
    """Speed-ups over cuDSS as SVG: one panel of bars for each step."""
    keys = ["first_solution_ms", "refactor_ms", "solve_ms"]
    left, panel, line, top = 90, 240, 22, 46
    height = top + line * len(compared) + 8
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + panel * len(keys)}" height="{height}" '
             'font-family="sans-serif" font-size="13" fill="#222"><rect width="100%" height="100%" fill="#fff"/>']
    for i, (ours, _) in enumerate(compared):
        parts.append(f'<text x="{left - 8}" y="{top + line * i + 13}" text-anchor="end">{ours["matrix"]}</text>')
    for p, key in enumerate(keys):
        ratios, x = speedups(compared, key), left + panel * p
        unit = (panel - 60) / max(ratios)
        parts.append(f'<text x="{x}" y="18" font-weight="bold">{STEPS[key]}: {geometric_mean(ratios):.1f}x</text>')
        for i, ratio in enumerate(ratios):
            y = top + line * i
            parts.append(f'<rect x="{x}" y="{y}" width="{unit * ratio:.1f}" height="{line - 5}" fill="#3274a1"/>'
                         f'<text x="{x + unit * ratio + 4:.1f}" y="{y + 13}">{ratio:.1f}</text>')
        parts.append(f'<path d="M{x + unit:.1f} {top - 6}V{height - 8}" stroke="#e1812c" stroke-width="2"/>'
                     f'<text x="{x + unit:.1f}" y="{top - 10}" text-anchor="middle" font-size="11">cuDSS</text>')
    return "\n".join(parts) + "\n</svg>\n"


def variants(name: str, part: str) -> list[dict[str, Row]]:
    """For each matrix and scalar, its rows by "ENGINE VARIANT"."""
    grouped: dict[str, dict[str, Row]] = {}
    for row in results(name):
        if row["part"] == part:
            grouped.setdefault(label(row), {})[f"{row['engine']} {row.get('variant')}"] = row
    return list(grouped.values())


def summaries(columns: Sequence[Sequence[float]], before: int, after: int) -> list[list[str]]:
    """The two closing lines of a table whose speed-ups stand between `before` and `after` other columns."""
    return [["Geometric mean"] + [""] * before + [f"**{geometric_mean(c):.1f}x**" for c in columns] + [""] * after,
            ["Worst row"] + [""] * before + [f"**{min(c):.1f}x**" for c in columns] + [""] * after]


def ic0(name: str, summary: bool) -> str:
    keys = ["setup_ms", "apply_ms", "apply8_ms"]
    groups = variants(name, "ic0")
    compared = [(group["Trigon_IC0 natural"], group["cuSPARSE_IC0 natural"]) for group in groups]
    body = [[label(ours)] + [f"{figure(ours[key])} (**{theirs[key] / ours[key]:.1f}x**)" for key in keys]
            + [f"{ours['apply8_ms'] / ours['apply_ms']:.1f}"]
            + [figure(group["Trigon_IC0 auto"][key]) for key in keys]
            + [f"{group['Trigon_IC0 auto']['apply8_ms'] / group['Trigon_IC0 auto']['apply_ms']:.1f}"]
            + [f"{group['Trigon_IC0 auto']['peak_bytes'] / ours['entries']:.0f}"]
            for group, (ours, theirs) in zip(groups, compared)]
    if summary:
        body += summaries([speedups(compared, key) for key in keys], 0, 6)
    return markdown(["Matrix", "Given order: set-up", "apply", "8 columns", "8 over 1", "Default: set-up", "apply",
                     "8 columns", "8 over 1", "bytes per entry"], body)


def fastest(group: dict[str, Row], engine: str) -> tuple[float, bool]:
    """The least time after which one of the engine's variants stopped, and whether that one had converged."""
    return min((float(row.get("total_ms") or row["cut_off_ms"]), "total_ms" in row and bool(row["correct"]))
               for row in group.values() if row["engine"] == engine)


def cg(name: str, summary: bool, variant: str = "default") -> str:
    groups = variants(name, "cg")
    peers = {"cuSPARSE_CG": "Best library loop", "BoomerAMG": "BoomerAMG"}
    peers = {engine: title for engine, title in peers.items() if any(row["engine"] == engine for row in groups[0].values())}
    ratios: dict[str, list[float]] = {engine: [] for engine in peers}
    body = []
    for group in groups:
        ours = group.get(f"Trigon_CG {variant}") or group["Trigon_CG default"]
        line = [label(ours), f"{ours['iterations']:,}", f"{ours['coarse_rows']:,}", figure(ours["setup_ms"]), figure(ours["total_ms"])]
        for engine in peers:
            time, converged = fastest(group, engine)
            ratios[engine].append(time / ours["total_ms"])
            line.append(f"{'' if converged else 'over '}{figure(time)} (**{ratios[engine][-1]:.1f}x**)")
        if f"Trigon_CG {variant}" in group:
            body.append(line)
    if summary:
        body += summaries(list(ratios.values()), 4, 0)
    return markdown(["Matrix", "Iterations", "Coarse rows", "Set-up", "Total", *peers.values()], body)


def cg_choices() -> str:
    """Our other ways, and in brackets their time over the default's."""
    others = ["IC0", "TwoLevel", "8 columns"]
    body = []
    for group in variants("cg", "cg"):
        default = group["Trigon_CG default"]
        times = [group[f"Trigon_CG {variant}"]["total_ms"] for variant in others]
        body.append([label(default), figure(default["total_ms"]), *(f"{figure(ms)} ({ms / default['total_ms']:.1f})" for ms in times),
                     figure(group["Trigon_CG IC0"]["setup_ms"]), f"{default['peak_bytes'] / default['entries']:.0f}"])
    return markdown(["Matrix", "auto", "Trigon_IC0", "Trigon_TwoLevel", "auto, 8 columns", "IC0's set-up", "Bytes per entry"], body)


def lines(name: str) -> list[Row]:
    return [json.loads(line) for line in (ROOT / "benchmark" / "results" / f"{name}.jsonl").read_text().splitlines()]


def steps(row: Row) -> str:
    return " / ".join("-" if row[key] is None else figure(row[key]) for key in ["setup_ms", "refactor_ms", "solve_ms"])


def interfaces(name: str, keys: Sequence[str], wanted: Callable[[Row], object] = lambda row: True) -> str:
    """One line for each combination of the keys, Trigon and the core first, and one column for each matrix."""
    rows = [row for row in lines(name) if wanted(row)]
    matrices = list(dict.fromkeys(row["matrix"] for row in rows))
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows:
        cells.setdefault(tuple(str(row[key]) for key in keys), {})[row["matrix"]] = steps(row)
    ordered = sorted(cells, key=lambda line: [(word != "core" and not word.startswith("Trigon"), word) for word in line])
    return markdown([key.capitalize() for key in keys] + matrices,
                    [[*line, *(cells[line].get(matrix, "") for matrix in matrices)] for line in ordered])


def on_one_rank(node: str) -> str:
    return interfaces("interfaces", ["solver", "route"],
                      lambda row: (row["node"], row["ranks"], row["scalar"]) == (node, 1, "double"))


def belos() -> str:
    return markdown(["Matrix", "Preconditioner", "Iterations", "Set-up", "Solve", "Both"], [[
        row["matrix"], row["solver"], str(row["iterations"]), figure(row["setup_ms"]), figure(row["solve_ms"]),
        figure(row["setup_ms"] + row["solve_ms"])] for row in lines("belos")])


def processes() -> str:
    phases = ["read", "analyze", "factor", "solve", "write"]
    body = []
    for row in lines("processes"):
        report = row["report"]
        method = report["solver"] + (f" with {report['preconditioner']}" if report["preconditioner"] else "")
        body.append([Path(report["matrix"]).name.split(".")[0], f"{report['rows']:,}", row["label"], method, report["device"],
                     *(figure(1000 * report["seconds"][phase]) if report["seconds"].get(phase) else "" for phase in phases),
                     figure(row["process_ms"])])
    return markdown(["Matrix", "Rows", "Build", "Solver", "Ran on", *map(str.capitalize, phases), "Process"], body)


def muelu() -> str:
    return markdown(["Coarse solver", "Coarse rows", "First set-up", "Second set-up", "Iterations", "Solve"], [[
        row["coarse_solver"], f"{row['coarse_rows']:,}", figure(row["setup_ms"]), figure(row["second_setup_ms"]),
        str(row["iterations"]), figure(row["solve_ms"])] for row in lines("muelu")])


NUMERIC_STEPS = ["refactor_ms", "solve_ms", "solve_16_ms"]
SINGLE_STEPS = ["first_solution_ms", "refactor_ms", "solve_ms"]
TABLES: dict[str, Callable[[], str]] = {
    "cholesky": lambda: comparison(pairs("cholesky")),
    "cholesky-details": details,
    "parts": lambda: comparison(pairs("parts")),
    "families": lambda: comparison(pairs("families"), SINGLE_STEPS),
    "collection-square": lambda: comparison(pairs("collection-square"), SINGLE_STEPS),
    "methods": methods,
    "host-square": lambda: comparison(pairs("host-square", "MUMPS"), SINGLE_STEPS),
    "untuned": lambda: comparison(pairs("untuned"), summary=False),
    "scalars": lambda: comparison(pairs("scalars"), NUMERIC_STEPS, summary=False),
    "collection": lambda: comparison(pairs("collection-real") + pairs("collection-complex")),
    "two-threads": lambda: comparison(
        [(ours, theirs) for ours in results("two-threads") for _, theirs in pairs("cholesky")
         if theirs["matrix"] == ours["matrix"]], ["analysis_ms", "first_solution_ms"]),
    "huge": lambda: alone("huge"),
    "cusolver": lambda: comparison(pairs("cusolver", "cuSOLVER_Cholesky"), NUMERIC_STEPS, summary=False),
    "host": lambda: comparison(pairs("host", "CHOLMOD"), summary=False),
    "ic0": lambda: ic0("ic0", summary=True),
    "cg": lambda: cg("cg", summary=True),
    "cg-no-coordinates": lambda: cg("cg", summary=True, variant="no coordinates"),
    "cg-choices": cg_choices,
    "ic0-scalars": lambda: ic0("ic0-scalars", summary=False),
    "cg-scalars": lambda: cg("ic0-scalars", summary=False),
    "cg-untuned": lambda: cg("ic0-untuned", summary=False),
    "cuda-node": lambda: on_one_rank("CUDA"),
    "host-node": lambda: on_one_rank("host"),
    "adapter-scalars": lambda: interfaces("interfaces", ["scalar", "solver", "route"], lambda row: row["scalar"] != "double"),
    "four-ranks": lambda: interfaces("interfaces", ["node", "solver", "route"], lambda row: row["ranks"] == 4),
    "ranks": lambda: interfaces("ranks", ["node", "ranks"]),
    "petsc": lambda: interfaces("petsc", ["solver", "ranks"]),
    "belos": belos,
    "processes": processes,
    "muelu": muelu,
}


def main() -> None:
    for page in (ROOT / "docs").glob("performance*.md"):
        page.write_text(re.sub(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", lambda m: f"{m[1]}{TABLES[m[2]]()}\n{m[3]}",
                               page.read_text(), flags=re.S))
    (ROOT / "docs" / "speedup.svg").write_text(chart(pairs("cholesky")))


if __name__ == "__main__":
    main()
