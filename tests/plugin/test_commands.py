from ppr.cli import main


def test_new_check_disable_and_list(capsys):
    assert main(["plugins", "new", "smoother", "mine"]) == 0
    assert main(["plugins", "check", capsys.readouterr().out.strip()]) == 0
    assert main(["plugins", "disable", "mine"]) == 0
    assert main(["plugins", "list"]) == 0
    assert "disabled" in capsys.readouterr().out
    assert main(["plugins", "enable", "mine"]) == 0
    assert main(["plugins", "check", "mine"]) == 0


def test_failures_are_named(drop, capsys):
    assert main(["plugins", "check", str(drop("gappy", body="return y * np.nan"))]) == 1
    assert "'gappy' failed: shapes" in capsys.readouterr().err
    drop("broken", "import nowhere")
    main(["plugins", "list"])
    assert "nowhere" in capsys.readouterr().out
