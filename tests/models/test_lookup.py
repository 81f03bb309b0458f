"""Finding the model of a name."""

from detlint.causes import Options
from detlint.models import Models, tables


def test_a_library_is_read_only_once_it_is_named():
    tables.core.cache_clear()
    tables.library.cache_clear()
    models = Models(Options(codes=()))
    assert tables.core.cache_info().currsize == 0

    assert models.function("time.time").source == "DET203"
    assert models.function("unheard_of.call") is None
    assert tables.library.cache_info().currsize == 0

    assert models.function("numpy.random.rand").does == "draw"
    assert tables.library.cache_info().currsize == 1


def test_an_alias_leads_into_another_file():
    models = Models(Options(codes=()))
    assert models.function(models.canonical("ujson.dumps")) == models.function("json.dumps")


def test_a_named_member_of_a_base_wins_over_a_wildcard():
    models = Models(Options(codes=()))
    assert models.member(models.calls, "openai.OpenAI", "with_options")[1].does == "same"
    assert models.member(models.calls, "openai.OpenAI", "create")[1].output == "network"


def test_settings_override_a_shipped_model_for_their_project_only():
    declaring = Models(Options(codes=(), sanitizers=("ujson.dumps", "time.time")))
    assert declaring.function("json.dumps").does == "clean"
    assert declaring.function("time.time").source == ""
    assert Models(Options(codes=())).function("time.time").source == "DET203"


def test_declaring_a_function_leaves_the_rest_of_its_module_alone():
    models = Models(Options(codes=(), sources=(("os.path.getsize", "DET203"),)))
    assert models.function("os.path.samefile") is None
