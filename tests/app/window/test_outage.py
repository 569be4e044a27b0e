import pytest

from tests.support.models.chat_server import ChatServer, fails, says


@pytest.mark.slow
def test_the_status_bar_says_what_a_run_is_waiting_for(open_window):
    with ChatServer() as chat:
        chat.replies = [fails(503, "Overloaded", Retry_After_Ms=20)]
        user = open_window(model_name="mine", agent="sequential")
        user.window.bench.settings.set(user.window.bench.settings.value.changed(model=chat.url))
        user.start()
        user.wait(lambda: user.status().startswith("Waiting"))
        assert "503: Overloaded. Waiting up to 120 s" in user.status()
        chat.replies = [says("Action: finish")]
        user.wait(lambda: user.status().startswith("Done"))
