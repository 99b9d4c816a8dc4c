"""Roles, attributes, formats, broadcasting and limits of elementwise operators."""

import numpy as np
import pytest

OLD_AND_NEW = "socs: [ascend910, ascend310p, ascend910b]\n"
SPECS = {
    "optional and one-element inputs": """
inputs:
  - {name: x, dtypes: [fp16, fp32]}
  - {name: bias, dtypes: [fp32, fp16], kind: optional}
  - {name: lr, dtypes: [fp16, fp32], shape: [1]}
  - {name: gain, dtypes: [fp32], scalar: true}
  - {name: cap, dtypes: [fp16, fp32], kind: optional}
outputs: [{name: y, dtypes: [fp16, fp32]}]
attrs: [{name: capped, type: bool, default: false}]
formula: |
  t = x if bias is None else x + bias
  y = (min(t, cap) if capped else t) * (1 - lr * gain) + exp(lr)
""",
    "attributes of every kind": """
inputs: [{name: x, dtypes: [fp32]}]
outputs: [{name: y, dtypes: [fp32]}, {name: positive, dtypes: [bool]}]
attrs:
  - {name: mode, type: string, default: mean, choices: [none, mean, sum]}
  - {name: power, type: int, default: 2, range: [1, 3]}
  - {name: beta, type: float}
formula: |
  t = x ** power * sigmoid(beta) if mode != "sum" else x
  y = t / size(x) if mode == "mean" else t
  positive = x > beta or mode == "none"
""",
    "in place": OLD_AND_NEW + """
inputs: [{name: var, dtypes: [fp16]}, {name: grad, dtypes: [fp16]}, {name: m, dtypes: [fp32]}]
outputs: [{name: var, dtypes: [fp16]}, {name: m, dtypes: [fp32]}, {name: copy, dtypes: [fp16]}]
formula: "copy = var; m = 0.9 * m + grad; var = var - m"
""",
    "lists, item by item": """
socs: [ascend310p, ascend910b]
inputs: [{name: a, dtypes: [fp16], kind: dynamic}, {name: b, dtypes: [fp16], kind: dynamic}, {name: s, dtypes: [fp32], scalar: true}]
outputs: [{name: a, dtypes: [fp16], kind: dynamic}, {name: z, dtypes: [fp32], kind: dynamic}]
formula: "z = a * b; a = a + s * b"
""",
    "packed formats": """
inputs: [{name: x, dtypes: [fp16], formats: [NC1HWC0, FRACTAL_NZ]}, {name: w, dtypes: [fp16], formats: [NC1HWC0, FRACTAL_NZ]}]
outputs: [{name: y, dtypes: [fp16], formats: [NC1HWC0, FRACTAL_NZ]}]
formula: x * w
""",
    "an outer product": """
inputs: [{name: m, dtypes: [fp32]}, {name: u, dtypes: [fp32]}, {name: v, dtypes: [fp32]}]
outputs: [{name: y, dtypes: [fp32]}]
formula: m + expand_dims(u, -1) * expand_dims(v, -2)
""",
    "a declared shape": """
inputs: [{name: x, dtypes: [bf16]}, {name: gamma, dtypes: [fp32], shape: [x.shape[-1]]}]
outputs: [{name: y, dtypes: [bf16]}]
formula: x * gamma
""",
    "a dtype from an attribute": """
inputs: [{name: x, dtypes: [fp32, fp32, int32]}]
outputs: [{name: y, dtypes: [int8, bool, fp16], dtype_from: dst_type}]
attrs: [{name: dst_type, type: int}]
formula: y = x
""",
    "names that the templates use": """
inputs: [{name: op, dtypes: [fp32, fp16]}, {name: pipe, dtypes: [fp32, fp16]}, {name: T, dtypes: [fp32, fp16]}, {name: e, dtypes: [fp32]}]
outputs: [{name: count, dtypes: [fp32, fp16]}]
attrs: [{name: total, type: float, default: 1}, {name: tile_length, type: int, default: 1}]
formula: count = op + pipe * T - e * total + tile_length
""",
}  # fmt: skip


@pytest.mark.parametrize("name", SPECS)
def test_specs_pass_with_their_examples(cli, name):
    cli.passes(cli.from_spec("op: Thing\n" + SPECS[name]), "--examples")


def test_twelve_inputs_share_the_queues(cli):
    formula = "y = " + " + ".join(f"x{i} * {i + 1}" for i in range(12))
    cli.passes(cli.new("many", "--formula", formula, "--dtype", "fp16", "--soc", "910,910b"))
    assert "at most 12 inputs" in cli("new", "more", "--formula", formula + " + x12", status=2).stderr


@pytest.mark.parametrize(
    ("soc", "dtype"), [("910b", "fp16"), ("310b", "fp32"), ("310p", "int8"), ("910", "fp16"), ("950", "fp32,int64")]
)
def test_broadcasting(cli, soc, dtype):
    cli.passes(cli.new("less_equal", "--broadcast", "--soc", soc, "--dtype", dtype), "--examples")


def test_unequal_shapes_are_refused_without_broadcast(cli):
    np.save("a.npy", np.ones((2, 3), np.float32))
    np.save("b.npy", np.ones(3, np.float32))
    assert "does not broadcast" in " ".join(
        cli("run", cli.new("add"), "--in", "x1=a.npy", "--in", "x2=b.npy", status=1).stdout.split()
    )


@pytest.mark.parametrize("soc", ["310p", "910b"])
def test_int32_never_loses_bits(cli, soc):
    rng = np.random.default_rng(0)
    a = np.append(rng.integers(-(2**31), 2**31, 50_000), [-(2**31), 2**31 - 1, -(2**31), 2**31 - 2]).astype(np.int32)
    b = np.append(
        rng.integers(-(2**31), 2**31, 50_000) >> rng.integers(0, 31, 50_000) | 1, [3, 1, -(2**31), 2**31 - 1]
    ).astype(np.int32)
    folder = cli.new("f", "--formula", "q = a / b; f = a // b; r = a % b; c = a < b", "--dtype", "int32", "--soc", soc)
    q, f, r, c = cli.run(folder, outputs="qfrc", a=a, b=b)
    assert (
        (q == (a.astype(np.int64) - np.fmod(a, b)) // b).all()
        and (f == a // b).all()
        and (r == a % b).all()
        and (c == (a < b)).all()
    )


@pytest.mark.parametrize("soc", ["310b", "910b"])
def test_fp16_remainders_are_exact_at_any_quotient(cli, soc):
    a, b = np.random.default_rng(0).integers(0, 2**16, (2, 1_000_000), np.uint16).view(np.float16)
    a, b = (x[np.isfinite(a) & np.isfinite(b) & (b != 0)] for x in (a, b))
    folder = cli.new("f", "--formula", "q = a // b; r = a % b; f = fmod(a, b)", "--dtype", "fp16", "--soc", soc)
    for got, function in zip(cli.run(folder, outputs="qrf", a=a, b=b), (np.floor_divide, np.mod, np.fmod), strict=True):
        exact = function(a.astype(float), b.astype(float))
        fits = np.abs(exact) <= 65504
        assert (got[fits] == exact[fits].astype(np.float16)).all()
    cli.passes(folder, "--harsh")


def compute_of(cli, formula, *arguments):
    text = (cli.new("F", "--formula", formula, "--force", *arguments) / "op_kernel/f.cpp").read_text()
    return text[text.index("void Compute") : text.index("void CopyOut")]


def test_lowering_is_tidy(cli):
    code = compute_of(cli, "y = (exp(x) + 2 * 3) * exp(x) * sqrt(alpha + 1)", "--attr", "alpha=1.0", "--dtype", "fp32")
    assert code.count("Exp(") == 1 and "6.0f" in code and "Sqrt(" not in code and "Duplicate(" not in code
    assert "Cast(" not in compute_of(cli, "y = max(a + b, 0)", "--dtype", "fp16")
    assert compute_of(cli, "y = " + "sqrt(1 + " * 30 + "x" + ")" * 30, "--dtype", "fp32").count("Buf_.Get<") == 0
    rough, fine = (
        compute_of(cli, "atan(x)", "--dtype", dtype).partition("Polynomial(")[2] for dtype in ("fp16", "fp32")
    )
    assert 0 < rough.partition(";")[0].count("f,") < fine.partition(";")[0].count("f,")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["add", "--dtype", "int64", "--soc", "910"], "SoCs that can: ascend310b, ascend910b"),
        (["add_n", "--soc", "310b"], "ascend310p, ascend910b"),
        (["f", "--formula", "x + " * 20_000 + "x"], "64 KiB"),
        (["f", "--formula", "abs(" * 101 + "x" + ")" * 101], "nesting 100"),
        (["f", "--formula", "(" * 5000 + "x" + ")" * 5000], "nesting 100"),
        (["f", "--formula", "x + " * 2001 + "x"], "2,000 operations"),
        (["f", "--formula", "x + " * 15_000 + "x"], "2,000 operations"),
        (
            [
                "f",
                "--formula",
                "y = ({}) * ({})".format(*(op.join(f"exp(x + {i})" for i in range(250)) for op in "+*")),
            ],
            "UB",
        ),
    ],
)
def test_refusals(cli, arguments, words):
    assert words in cli("new", *arguments, status=2).stderr


def test_packed_formats_do_not_broadcast(cli):
    with open("spec.yaml", "w") as file:
        file.write("op: Thing\nbroadcast: true" + SPECS["packed formats"])
    assert "cannot be broadcast" in cli("new", "--spec", "spec.yaml", status=2).stderr


def test_the_longest_formula_works(cli):
    folder = cli.new("long", "--formula", "x + " * 2000 + "x", "--dtype", "fp32")
    cli.passes(folder, "--shape", "100", "--range", "-0.01,0.01")  # larger sums stray past the cap, and go unjudged


def test_an_ill_conditioned_formula_is_not_judged(cli):
    (found,) = cli.report(cli.new("f", "--formula", "(x + 1e7) - 1e7", "--dtype", "fp32"), status=3)["findings"]
    assert found["code"] == "ill-conditioned" and "x + 1e+07" in found["message"]


def test_the_standards_two_holes_are_closed(cli, double):
    tiny = double("Add(b, a, a, n);", "Duplicate(b, 0.0f, n);")
    cli.report(tiny, "--formula", "y = x * 1e-7", "--shape", "1000", status=1)
    kernel = tiny / "op_kernel/double_it.cpp"
    kernel.write_text(
        kernel.read_text().replace("Duplicate(b, 0.0f, n);", "Add(b, a, a, n); if (at == 0) Adds(b, b, 0.009f, 1);")
    )
    assert [f["severity"] for f in cli.report(tiny, "--formula", "2 * x", "--shape", "1000", status=0)["findings"]] == [
        "warning"
    ]
