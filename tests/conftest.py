import pytest
from hypothesis import HealthCheck, settings

from scriptdbg_protocol.targets import FOLDER_VARIABLE, TOKEN_VARIABLE

# No test is timed, so that a busy machine cannot fail one.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")


@pytest.fixture(autouse=True)
def private_target_records(tmp_path, monkeypatch):
    """Keep each test's targets apart from other tests' and from the developer's own."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "targets"))
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
