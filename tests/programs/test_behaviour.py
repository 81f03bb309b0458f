"""Each label, and each fix, is checked against Python itself by running the program."""

from run_record import due, load_claims, read_record


def pytest_generate_tests(metafunc):
    claims = due(load_claims(), () if metafunc.config.getoption("--run-all") else read_record())
    metafunc.parametrize("claim", claims, ids=[claim.program.name for claim in claims])


def test_program_varies_exactly_when_labelled_so(claim, tmp_path):
    claim.verify(tmp_path)
