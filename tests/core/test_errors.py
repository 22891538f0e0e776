from gumption.core.errors import unknown_name


def test_a_slip_gets_the_nearest_name_whatever_its_case():
    assert "Did you mean gamma?" in str(unknown_name("setting", "GAMA", ["gamma", "tau"]))


def test_a_wild_guess_gets_the_whole_short_list():
    assert "Choose from dqn, sac." in str(unknown_name("algorithm", "xyz", ["sac", "dqn"]))
