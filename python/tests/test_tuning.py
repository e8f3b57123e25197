import pytest

import whittle

SOURCE = """template <int DELAY> __global__ void add(const float* x, float* y, int n) {
  for (long start = clock64(); clock64() - start < DELAY * 100000;) {}
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] += x[i] * FACTOR;
}"""


def tune(space, args=(), **keywords):
    return whittle.tune(SOURCE, "add<DELAY>", space, args=args, **{"grid": 1, "block": 32, **keywords})


@pytest.mark.parametrize(
    ("space", "keywords", "message"),
    [
        ({}, {}, "the space is empty"),
        ({"DELAY": 4}, {}, "must be a list"),
        ({"DELAY": [1, 2]}, {"where": lambda v: v["DELAY"] > 2}, "none of its 2 variants"),
        ({"DELAY": [1]}, {"launch_only": ["BLOCK"]}, "not in the space"),
        ({"DELAY": [1]}, {"max_seconds": float("nan")}, "out of range"),
    ],
)
def test_a_bad_search_is_refused_on_any_machine(space, keywords, message):
    with pytest.raises(whittle.UsageError, match=message):
        tune(space, **keywords)


def test_a_constraints_own_exception_reaches_the_caller():
    with pytest.raises(KeyError, match="TYPO"):
        tune({"DELAY": [1]}, where=lambda v: v["TYPO"])


def test_the_fastest_right_variant_wins_and_is_remembered(gpu, torch, capsys):
    x, y = torch.ones(100, device="cuda"), torch.zeros(100, device="cuda")

    def search():
        space = {"DELAY": [4, 1], "FACTOR": [3, 2, "a<b"], "BLOCK": [64]}
        keywords = {"block": lambda v: v["BLOCK"], "launch_only": ["BLOCK"], "expect": {"y": 2 * x}, "progress": True}
        return tune(space, (x, y, 100), **keywords)

    best = search()
    assert (best.winner, best.was_stored) == ({"DELAY": 1, "FACTOR": 2, "BLOCK": 64}, False)
    assert [trial.outcome for trial in best.trials[3:]] == ["wrong", "finalist", "compile_error"]
    assert "6/6" in capsys.readouterr().err
    assert "<td>a&lt;b</td>" in best._repr_html_()
    assert not y.any()
    best = search()
    best(x, y, 100)
    assert best.was_stored
    assert torch.equal(y, 2 * x)
    with pytest.raises(whittle.UsageError, match="no parameter 'x'"):
        tune({"DELAY": [1], "FACTOR": [1]}, (x, y, 100), expect={"x": x})
