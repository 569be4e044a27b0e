from mobile_explorer_core._settings.settings import Settings, load_settings


def test_a_config_that_names_a_removed_switch_still_opens(tmp_path):
    config = tmp_path / "old.toml"
    config.write_text("[switches]\nkeep_probe = false\nroutes = false\n")
    assert load_settings(config) == Settings(switches={"routes": False})
