"""What generated kernels do, counted on the model. Their modelled times are in benchmarks/kernels.py."""

import json
import re

import pytest


def counted(cli, folder, shape):
    return json.loads(cli("explain", folder, "--shape", shape, "--json").stdout)


@pytest.mark.parametrize("arguments", ["sinh --dtype fp32", "add --dtype fp16", "greater --dtype fp16"])
def test_elementwise_kernels_move_the_minimum_evenly_and_without_conflicts(cli, arguments):
    folder = cli.new(*arguments.split())
    for shape, cores in (("4194305", 48), ("100003", None), ("4099", None), ("200", 1)):
        found = counted(cli, folder, shape)
        assert found["gm_bytes_read"] + found["gm_bytes_written"] == found["gm_bytes_minimum"]
        least, most = min(found["elements_by_core"]), max(found["elements_by_core"])
        assert most - least < 2 * 512, "a step, and the part of one that the last core lacks"
        assert found["conflict_cycles"] == 0 and cores in (None, found["cores_used"])


@pytest.mark.parametrize(("name", "cycles"), [("softmax", 12), ("rms_norm", 9)])
def test_a_row_that_fits_a_tile_is_read_and_computed_once(cli, name, cycles):
    found = counted(cli, cli.new(name, "--dtype", "fp16"), "1536,4096")
    assert found["gm_bytes_read"] + found["gm_bytes_written"] < 1.02 * found["gm_bytes_minimum"]
    assert found["vector_cycles"] < cycles * found["elements"] / 64 and found["scalar_accesses"] == 0


@pytest.mark.parametrize("name", ["softmax", "layer_norm"])
def test_a_body_shared_with_fp32_needs_no_more_buffers_in_fp16(cli, name):
    def work_bytes(dtypes):
        host = (cli.new(name, "--dtype", dtypes, "--force") / f"op_host/{name}_custom.cpp").read_text()
        return re.search(r"workBytes = (?:call.column == Column::Fp16 \? )?(\d+)", host)[1]

    assert work_bytes("fp16,fp32") == work_bytes("fp16")


COLUMN = "--shape x=300,40 --shape w=300,1"


@pytest.mark.parametrize(
    ("formula", "flags", "shapes"),
    [
        ("y = x + w", "--dtype int8", COLUMN),
        ("y = x + w", "--dtype int64", COLUMN),
        ("y = x + w", "--dtype fp32 --soc 310b", COLUMN),
        ("y = x + w", "--dtype fp16 --soc 910", "--shape x=304,48 --shape w=304,1"),
        ("y = x * w - max(x * w, axis=-1, keepdims=True)", "--dtype fp16 --soc 310b", COLUMN),
        ("y = sum(x * w, axis=(1, 2))", "--dtype fp16", "--shape x=3000,3,40 --shape w=3000,3,1"),
        ("y = (x @ b) * w", "--dtype fp16", COLUMN + " --shape b=40,64"),
    ],
)
def test_a_column_is_broadcast_by_vector_calls(cli, formula, flags, shapes):
    folder = cli.new("columns", "--formula", formula, "--broadcast", *flags.split())
    found = json.loads(cli("explain", folder, *shapes.split(), "--json").stdout)
    assert found["ok"] and found["scalar_accesses"] == 0


@pytest.mark.parametrize(("dtype", "socs"), [("fp16", "910"), ("int8", "910,310p"), ("fp32", "910,910b")])
def test_a_strided_column_is_broadcast_by_vector_calls_without_gather(cli, dtype, socs):
    formula = "y = x[:, 1:] + w[::-1, :1]"
    folder = cli.new("columns", "--formula", formula, "--broadcast", "--dtype", dtype, "--soc", socs)
    for width in (1, 3, 16, 40):
        shapes = ("--shape", "x=75,41", "--shape", f"w=75,{width}")
        cli.passes(folder, *shapes)
        found = json.loads(cli("explain", folder, *shapes, "--soc", "910", "--json").stdout)
        assert found["scalar_accesses"] == 2 * 75 * 40, "only to store the results, as a stage must on ascend910"
