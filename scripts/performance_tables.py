#!/usr/bin/env python3
"""Rewrites the tables and the charts of docs/performance.md from the JSON in benchmark/results/.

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
STEPS = {"first_solution_ms": "First solution", "refactor_ms": "Refactorization", "solve_ms": "Solve"}
CG_PEERS = {"cuSPARSE_CG": "Best library loop", "BoomerAMG": "BoomerAMG"}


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


def large() -> list[Pair]:
    return [pair for pair in pairs("cholesky") if pair[0]["rows"] > 100_000]


def applications() -> list[Pair]:
    return pairs("collection-real") + pairs("collection-complex")


def overview() -> str:
    """For each group, the geometric mean of the speed-ups, and in brackets the least."""
    peers = {theirs["matrix"]: theirs for _, theirs in large()}
    groups = {
        "CAD parts": pairs("parts"),
        "Large model problems": large(),
        "The same with 2 host threads against 16": [(ours, peers[ours["matrix"]]) for ours in results("two-threads")],
        "Three of them in float and complex": pairs("scalars"),
        "Plates, L-shapes and a network": pairs("untuned"),
        "Large indefinite or unsymmetric": pairs("families"),
        "Small definite, from applications": applications(),
        "Small indefinite or unsymmetric, from applications": pairs("collection-square"),
        "On 4 host threads, against CHOLMOD": pairs("host", "CHOLMOD"),
        "The same, not definite, against MUMPS": pairs("host-square", "MUMPS"),
    }
    body = [[name, str(len(compared))] + [
        f"**{geometric_mean(speedups(compared, key)):.1f}x** ({min(speedups(compared, key)):.1f})" for key in STEPS]
        for name, compared in groups.items()]
    return markdown(["Matrices", "Cases", *STEPS.values()], body)


def details() -> str:
    return markdown(["Matrix", "Rows", *STEPS.values(), "TFLOP/s", "Peak GB"], [[
        label(ours), f"{ours['rows']:,}", *(f"{figure(ours[key])} / {figure(theirs[key])}" for key in STEPS),
        f"{ours['factor_flops'] / ours['refactor_ms'] / 1e9:.0f}",
        f"{ours['peak_bytes'] / 1e9:.1f} / {theirs['peak_bytes'] / 1e9:.1f}"] for ours, theirs in pairs("parts") + large()])


def losses() -> str:
    compared = applications() + pairs("collection-square")
    lists = {title: [f"{ours['matrix']} {theirs[key] / ours[key]:.1f}x" for ours, theirs in compared if theirs[key] < 0.95 * ours[key]]
             for key, title in STEPS.items()}
    return "\n".join(f"- {title}: {', '.join(names)}." for title, names in lists.items() if names)


def chart(names: Sequence[str], panels: dict[str, list[float]]) -> str:
    """Speed-ups as SVG: a panel of bars for each title, with a line at the peer's speed."""
    left, width, line, top = 90, 720 // len(panels), 22, 32
    height = top + line * len(names) + 8
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + 720}" height="{height}" '
             'font-family="sans-serif" font-size="13" fill="#222"><rect width="100%" height="100%" fill="#fff"/>']
    parts += [f'<text x="{left - 8}" y="{top + line * i + 13}" text-anchor="end">{name}</text>' for i, name in enumerate(names)]
    for p, (title, ratios) in enumerate(panels.items()):
        x, unit = left + width * p, (width - 60) / max(ratios)
        parts.append(f'<text x="{x}" y="18" font-weight="bold">{title}: {geometric_mean(ratios):.1f}x</text>')
        for i, ratio in enumerate(ratios):
            y = top + line * i
            parts.append(f'<rect x="{x}" y="{y}" width="{unit * ratio:.1f}" height="{line - 5}" fill="#3274a1"/>'
                         f'<text x="{x + unit * ratio + 4:.1f}" y="{y + 13}">{ratio:.1f}</text>')
        parts.append(f'<path d="M{x + unit:.1f} {top - 6}V{height - 8}" stroke="#e1812c" stroke-width="2"/>')
    return "\n".join(parts) + "\n</svg>\n"


def cg_runs() -> list[dict[str, Row]]:
    """For each matrix, its rows by "ENGINE VARIANT"."""
    grouped: dict[str, dict[str, Row]] = {}
    for row in results("cg"):
        grouped.setdefault(label(row), {})[f"{row['engine']} {row.get('variant')}"] = row
    return list(grouped.values())


def fastest(group: dict[str, Row], engine: str) -> tuple[float, bool]:
    """The least time after which one of the engine's variants stopped, and whether that one had converged."""
    return min((float(row.get("total_ms") or row["cut_off_ms"]), "total_ms" in row and bool(row["correct"]))
               for row in group.values() if row["engine"] == engine)


def cg() -> str:
    body = []
    for group in cg_runs():
        ours = group["Trigon_CG default"]
        others = [group.get(f"Trigon_CG {variant}") for variant in ["no coordinates", "IC0", "8 columns"]]
        peers = [fastest(group, engine) for engine in CG_PEERS]
        body.append([label(ours), str(ours["iterations"]), f"**{figure(ours['total_ms'])}**",
                     *(figure(row["total_ms"]) if row else "" for row in others),
                     *(("" if converged else "over ") + figure(time) for time, converged in peers)])
    return markdown(["Matrix", "Iterations", "Trigon_CG", "No coordinates", "IC0 alone", "8 columns", *CG_PEERS.values()], body)


def beside_cudss() -> str:
    """Each feature's row with the best of cuDSS's settings."""
    body = []
    for name, title in [("streamed", "Streamed, in 4 GB"), ("schur", "Schur complement of one face"),
                        ("batch-small", "Batch of 1,000"), ("batch-large", "Batch of 64")]:
        ours, *others = results(name)
        peers = [row for row in others if row["engine"] == "cuDSS" and row["correct"]]
        body.append([title, ours["matrix"]] + [
            f"{figure(ours[key])} (**{min(row[key] for row in peers) / ours[key]:.1f}x**)" if key in ours else ""
            for key in ["analysis_ms", "first_factor_ms", "refactor_ms", "solve_ms"]])
    return markdown(["Task", "Matrix", "Analysis", "First factorization", "Refactorization", "Solve"], body)


def over_plain() -> str:
    """Over the same in full precision, and the inverse's diagonal over a refactorization."""
    rows = results("features")
    body = []
    for inverse, full, single in zip(rows[0::3], rows[1::3], rows[2::3]):
        shares = [f"{single[key] / full[key]:.2f}" for key in ["peak_bytes", "refactor_ms", "solve_ms"]]
        body.append([full["matrix"], *(shares if single["single"] else ["goes back to double", "", ""]),
                     f"{inverse['inverse_ms'] / inverse['refactor_ms']:.1f}"])
    return markdown(["Matrix", "Single: memory", "refactorization", "solve", "Inverse's diagonal"], body)


def lines(name: str) -> list[Row]:
    return [json.loads(line) for line in (ROOT / "benchmark" / "results" / f"{name}.jsonl").read_text().splitlines()]


def spread() -> str:
    model = {row["matrix"]: row for row in results("model")}
    body = []
    for row in sorted(lines("spread"), key=lambda row: (row["matrix"], row["solver"] != "trigon", row["ranks"])):
        predicted = figure(model[row["matrix"]][f"host_{row['ranks']}_ms"] / 1000) if row["solver"] == "trigon" else ""
        body.append([row["matrix"], row["solver"], str(row["ranks"]), figure(row["setup_ms"] / 1000), figure(row["refactor_ms"] / 1000),
                     predicted, figure(row["solve_ms"] / 1000), f"{row['resident_bytes'] / 1e9:.2f}"])
    return markdown(["Matrix", "Solver", "Ranks", "Set-up, s", "Refactorization, s", "Predicted, s", "Solve, s", "GB"], body)


def prediction() -> str:
    return markdown(["Matrix", "1 GPU", "8 GPUs", "64 GPUs"],
                    [[row["matrix"], *(figure(row[f"gpu_{count}_ms"]) for count in [1, 8, 64])] for row in results("model")])


def steps(row: Row) -> str:
    return " / ".join("-" if row[key] is None else figure(row[key]) for key in ["setup_ms", "refactor_ms", "solve_ms"])


def interfaces(name: str, keys: Sequence[str], wanted: Callable[[Row], object] = lambda row: True) -> str:
    """One line for each combination of the keys, and one column for each matrix."""
    rows = [row for row in lines(name) if wanted(row)]
    matrices = list(dict.fromkeys(row["matrix"] for row in rows))
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows:
        cells.setdefault(tuple(str(row[key]) for key in keys), {})[row["matrix"]] = steps(row)
    return markdown([key.capitalize() for key in keys] + matrices,
                    [[*line, *(times.get(matrix, "") for matrix in matrices)] for line, times in cells.items()])


def is_shown(row: Row) -> bool:
    usual = {"Trigon_Cholesky": ["core", "Amesos2"], "KLU2": ["Amesos2"], "Trigon_CG": ["Belos"], "Trigon_IC0": ["Belos CG"]}
    return row["scalar"] == "double" and row["route"] in usual.get(row["solver"], [])


TABLES: dict[str, Callable[[], str]] = {
    "overview": overview,
    "details": details,
    "losses": losses,
    "cg": cg,
    "beside-cudss": beside_cudss,
    "over-plain": over_plain,
    "spread": spread,
    "prediction": prediction,
    "trilinos": lambda: interfaces("interfaces", ["node", "ranks", "solver", "route"], is_shown),
    "petsc": lambda: interfaces("petsc", ["solver", "ranks"]),
}


def main() -> None:
    docs = ROOT / "docs"
    page = docs / "performance.md"
    page.write_text(re.sub(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", lambda m: f"{m[1]}{TABLES[m[2]]()}\n{m[3]}",
                           page.read_text(), flags=re.S))
    direct = pairs("parts") + large()
    (docs / "speedup.svg").write_text(
        chart([ours["matrix"] for ours, _ in direct], {title: speedups(direct, key) for key, title in STEPS.items()}))
    runs = [(group["Trigon_CG default"], group) for group in cg_runs()]
    (docs / "speedup-cg.svg").write_text(chart([ours["matrix"] for ours, _ in runs], {
        title: [fastest(group, engine)[0] / ours["total_ms"] for ours, group in runs] for engine, title in CG_PEERS.items()}))


if __name__ == "__main__":
    main()
