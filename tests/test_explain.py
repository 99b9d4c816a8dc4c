"""opgen explain: what it counts, what the cost model charges, and the page in a browser."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import ROOT, edit

MEASURE = """<script>document.title = JSON.stringify({
    charts: [...document.querySelectorAll("section svg")].map(s => [s.parentNode.id, s.getBoundingClientRect().height > 80]),
    fetched: performance.getEntriesByType("resource").length,
    fits: document.documentElement.scrollWidth <= innerWidth,
    tails: document.querySelectorAll('#cut [style*="ed8936"]').length,
})</script>"""


def figures(cli, folder, *arguments):
    return json.loads(cli("explain", folder, "--json", *arguments).stdout)


def test_an_add_counts_what_the_table_says(cli):
    count = 48 * 64 * 1024
    found = figures(cli, cli.new("add", "--dtype", "fp32"), "--shape", count)
    assert (found["gm_bytes_read"], found["gm_bytes_written"], found["vector_cycles"]) == (
        8 * count,
        4 * count,
        count / 64,
    )
    assert (found["chip"], found["cores_used"], found["launch_us"]) == ("Ascend910B1", 48, 20)
    assert found["modelled_us"] >= found["memory_bound_us"] == pytest.approx(12 * count / 1.8e6)
    assert sum(found["elements_by_core"]) == count and sum(b["bytes"] for b in found["buffers"]) == found["ub_bytes"]


def test_double_buffering_shortens_the_modelled_time(cli):
    folder = cli.new("sinh", "--dtype", "fp16", "--soc", "310b")
    double = figures(cli, folder, "--shape", "1000000")["modelled_us"]
    edit(folder / "op_kernel/sinh_custom.cpp", "BUFFER_NUM = 2", "BUFFER_NUM = 1")
    edit(
        folder / "op_kernel/sinh_custom.cpp",
        "CopyOut(offset, count);",
        "CopyOut(offset, count); PipeBarrier<PIPE_ALL>();",
    )
    assert figures(cli, folder, "--shape", "1000000")["modelled_us"] > 1.3 * double


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("Muls(b, a, -1.0f, count);", "Muls(b, a, -2.0f, count); Add(b, b, a, count);", "conflict_cycles"),
        (
            "Muls(b, a, -1.0f, count);",
            "for (uint32_t i = 0; i < count; i++) b.SetValue(i, -a.GetValue(i));",
            "scalar_accesses",
        ),
        (
            "DataCopy(a, xGm, count);",
            "for (uint32_t i = 0; i < count; i += 8) DataCopy(a[i], xGm[i], 8);",
            "modelled_us",
        ),
    ],
)
def test_each_bad_habit_costs_time_in_a_learners_file(cli, old, new, key):
    shutil.copy(ROOT / "tests/data/negate.asc", ".")
    before = figures(cli, ".")
    edit("negate.asc", old, new)
    after = figures(cli, ".")
    assert after[key] > before[key] and after["modelled_us"] > before["modelled_us"]


def test_a_kernel_that_cannot_run_gets_its_findings(cli):
    result = cli("explain", cli.new("sinh", "--exercise"), "--html", "page.html", status=1)
    assert "[blank]" in result.stdout and not Path("page.html").exists()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize(("name", "shape", "lang"), [("sinh", "9000001", "en"), ("softmax", "1001,333", "zh")])
def test_the_page_in_a_browser(cli, name, shape, lang):
    shown = cli("explain", cli.new(name, "--dtype", "fp16"), "--shape", shape, "--html", "page.html", "--lang", lang)
    text = Path("page.html").read_text("utf-8")
    assert len(text) < 400_000 and "<script" not in text
    assert all({"en": "modelled", "zh": "模型估算"}[lang] in place for place in (text, shown.stdout))
    Path("measured.html").write_text(text.replace("</body>", f"{MEASURE}</body>"), "utf-8")
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--user-data-dir=profile",
    ]
    dom = subprocess.run(
        ["chromium", *flags, "--dump-dom", Path("measured.html").absolute().as_uri()], capture_output=True, timeout=120
    )
    seen = json.loads(re.search(rb"<title>(.*?)</title>", dom.stdout)[1])
    assert seen["charts"] == [[part, True] for part in ("cut", "ub", "timeline", "error", "bounds")]
    assert seen["fetched"] == 0 and seen["fits"] and seen["tails"] > 1
