"""opgen explain: what it counts, what the cost model charges, and the page in a browser."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import ROOT, edit
from opgen.explain.run import explain
from opgen.verify.settings import Settings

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
    assert (found["chip"], found["cores_used"], found["launch_us"]) == ("Ascend910B1", 48, 3.44)
    assert found["memory_bound_us"] == pytest.approx(12 * count / 1.49e6)
    assert found["modelled_us"] >= 8 * count / 1.49e6, "the results stay in L2, but the inputs must be read"
    assert found["band_us"][0] < found["total_us"] < found["band_us"][1] and found["advice"] == []
    assert sum(found["elements_by_core"]) == count and sum(b["bytes"] for b in found["buffers"]) == found["ub_bytes"]


def test_l2_holds_warm_inputs_until_they_exceed_it(cli):
    folder = cli.new("relu", "--dtype", "fp32", "--soc", "950")

    def modelled(*flags):
        return figures(cli, folder, "--soc", "Ascend950PR_950z", *flags)["modelled_us"]  # it has 16 MiB of L2

    def traffic(count, warm):
        settings = Settings(["Ascend950PR_950z"], shape=(count,), warm=warm)
        return explain(folder, settings, checks_values=False).cost.load.traffic_us

    assert traffic(2**20, True) < 0.6 * traffic(2**20, False)
    assert traffic(2**22, True) == traffic(2**22, False) > 4.5 * traffic(2**20, False)
    assert modelled("--shape", "99", "--warm") <= modelled("--shape", "99")


def test_the_advice_on_tiles_comes_true(cli):
    folder = cli.new("relu", "--dtype", "fp32")
    host = folder / "op_host/relu_custom.cpp"
    edit(host, "std::min(blockLength, ", "std::min<uint64_t>(256, ")
    before = figures(cli, folder, "--shape", "1024,1024", "--warm")
    best = before["advice"][0]
    kib = int(re.fullmatch(r"tiles of (\d+) KiB in place of 1 KiB", best["change"])[1])
    edit(host, "<uint64_t>(256, ", f"<uint64_t>({256 * kib}, ")
    after = figures(cli, folder, "--shape", "1024,1024", "--warm")
    assert best["gain"] > 2 and before["total_us"] / after["total_us"] == pytest.approx(best["gain"], rel=0.25)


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
