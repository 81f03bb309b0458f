from sums import Sums, task


def test_summaries_and_cells_flow():
    sums = Sums(a=task(1, "b"), b=task(10, cells="x"), c=task(100, target="x"))
    assert sums.solve() == {"a": 111, "b": 110, "c": 100}


def test_cells_are_only_passed_on_again_after_an_edit_that_bears_on_them(monkeypatch):
    sums = Sums(a=task(1), b=task(10, cells="x"), c=task(100, target="x"))
    sums.solve()
    with monkeypatch.context() as patch:
        patch.delattr(Sums, "pass_on")
        assert sums.solve(a=task(2), d=task(3)) == {"a": 2, "b": 110, "c": 100, "d": 3}
    assert sums.solve(c=task(200, target="x"))["b"] == 210


def test_a_cycle_gives_the_same_results_wherever_it_is_entered():
    program = {"a": task(1, "b"), "b": task(10, "cd"), "c": task(100, "a"), "d": task(1000)}
    expected = {"a": 1, "b": 1010, "c": 100, "d": 1000}
    assert Sums(**program).solve() == expected
    assert Sums(**dict(reversed(program.items()))).solve() == expected


def test_a_chain_deeper_than_the_stack_is_evaluated_from_its_far_end():
    chain = {f"t{n}": (1, (f"t{n + 1}",), (), "") for n in range(5000)}
    assert Sums(**chain, t5000=task(0)).solve()["t0"] == 5000


def test_a_cycle_deeper_than_the_stack_is_still_one_cycle():
    ring = {f"t{n}": (n, (f"t{(n + 1) % 200}",), (), "") for n in range(200)}
    assert Sums(**ring).solve() == {f"t{n}": n for n in range(200)}


def test_an_edit_is_followed_only_while_it_changes_summaries():
    sums = Sums(a=task(1, "b"), b=task(10, "c"), c=task(5), d=task(5), e=task(0))
    sums.solve()
    assert sums.solve(c=task(0, "d"))["a"] == 16
    assert sums.evaluated == ["c"]
    assert sums.solve(d=task(6))["a"] == 17
    assert sorted(sums.evaluated) == ["a", "b", "c", "d"]


def test_a_write_can_be_taken_back():
    sums = Sums(a=task(0, cells="x", target="x"), b=task(7, target="x"))
    assert sums.solve()["a"] == 7
    assert sums.solve(b=task(7))["a"] == 0
